#pragma once

#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "base/json_fwd.hpp"
#include "base/mutex.hpp"
#include "base/process.hpp"
#include "config/agent_dir.hpp"

namespace piso {

/// Takes the credentials that piso itself holds out of a text. It reads the files and the environment when it is first
/// asked, and runs no command. Placeholders and values under 12 characters are left alone. Thread-safe.
class CredentialRedactor {
 public:
  explicit CredentialRedactor(AgentDir agent_dir) : agent_dir_(std::move(agent_dir)) {}

  /// Returns the text with `[redacted]` in the place of each credential.
  std::string redact(std::string_view text);

  /// Adds a credential that no file shows, such as a flag's value or what a `!command` printed.
  void add(std::string_view credential);
  /// Adds the value of a request's header, if that is a secret one.
  void add_header(std::string_view name, std::string_view value);
  /// Has the files read again. What was a credential stays one.
  void reload();

 private:
  /// One credential may contain another.
  struct LongestFirst {
    bool operator()(const std::string& a, const std::string& b) const {
      return a.size() != b.size() ? a.size() > b.size() : a < b;
    }
  };

  void gather() PISO_REQUIRES(mutex_);
  void gather_from(const Json& value, std::string_view name, const Environment& variables) PISO_REQUIRES(mutex_);
  void keep(std::string_view value) PISO_REQUIRES(mutex_);

  const AgentDir agent_dir_;
  Mutex mutex_;
  bool has_gathered_ PISO_GUARDED_BY(mutex_) = false;
  std::set<std::string, LongestFirst> credentials_ PISO_GUARDED_BY(mutex_);
  /// The fields whose value is a `!command`.
  std::set<std::string, std::less<>> names_with_commands_ PISO_GUARDED_BY(mutex_);
  std::set<std::pair<std::string, std::string>> headers_ PISO_GUARDED_BY(mutex_);
};

}  // namespace piso
