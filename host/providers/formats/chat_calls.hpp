#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "providers/reply/reply_builder.hpp"

namespace piso {

/// One item of `tool_calls` in a chunk. Any of its parts may be missing.
struct CallFragment {
  std::optional<std::int64_t> index;
  std::string_view id;
  std::string_view name;
  std::string_view arguments;
  std::string_view signature;
};

/// Finds the call that each fragment belongs to: by id, then by index, then the last one. Servers leave out ids and
/// indexes, give all calls the same, or change them in the middle of a call.
class CallAssembler {
 public:
  explicit CallAssembler(ReplyBuilder& reply) : reply_(reply) {}

  void add(const CallFragment& fragment);

 private:
  struct Call {
    std::optional<std::int64_t> index;
    std::string id;  ///< As the server gave it.
    std::size_t block;
  };

  const Call* find(const CallFragment& fragment) const;
  bool starts_another(const Call& call, const CallFragment& fragment) const;
  std::size_t start(const CallFragment& fragment, std::string name);
  bool has_whole_arguments(std::size_t block) const;

  ReplyBuilder& reply_;
  std::vector<Call> calls_;
  std::string early_signature_;  ///< One that came before any call.
};

}  // namespace piso
