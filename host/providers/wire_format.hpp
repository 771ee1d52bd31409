// What differs between the APIs. All else (repair, caching, HTTP, judging a reply) is written once, around this.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "base/text.hpp"
#include "core/model.hpp"
#include "providers/http/http_client.hpp"
#include "providers/reply/reply_reader.hpp"
#include "providers/request/segment.hpp"

namespace piso {

class WireFormat {
 public:
  struct Traits {
    /// The cache is asked for by markers. Every item but a reply must then end with its list of blocks.
    bool marks_cache = false;
    /// A signature covers all that came before it, and is void once any of that changes.
    bool signs_prefix = false;
  };

  virtual ~WireFormat() = default;

  virtual Traits traits() const { return {}; }
  virtual std::string url() const = 0;
  virtual HttpHeaders headers(const std::string& api_key) const = 0;
  virtual bool accepts_call_id(std::string_view id) const { return is_plain_identifier(id); }

  // A body has three parts, in this order, so that a request begins with the bytes of the one before it.

  /// Returns the fields that rarely change. The last is the list that the segments continue.
  virtual Json preamble(const ModelRequest& request) const = 0;
  /// Returns the items that a segment adds to that list.
  virtual Json encode(const Segment& segment) const = 0;
  /// Returns the fields that may differ from one request to the next. There must be at least one.
  virtual Json settings(const ModelRequest& request, std::int64_t max_tokens) const = 0;
  /// The object of `settings` that takes the model's `samplingParams`.
  virtual Json& sampling_fields(Json& settings) const { return settings; }

  virtual std::unique_ptr<Decoder> decoder(ReplyBuilder& reply) const = 0;
};

}  // namespace piso
