#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "base/json.hpp"
#include "frontends/event_stream.hpp"

namespace piso::rpc {

/// One command of the client's. It gets exactly one response: any after the first is dropped.
class Call {
 public:
  /// `let_next_start` lets the next command start before this one has ended.
  Call(Json command, EventStream& out, std::function<void()> let_next_start = {})
      : command_(std::move(command)), out_(out), let_next_start_(std::move(let_next_start)) {}

  std::string type() const { return string_field(command_, "type"); }
  const Json& operator[](std::string_view key) const { return field(command_, key); }

  // These throw an Error that names the field.
  std::string text(std::string_view key) const { return required_string(command_, key); }
  std::string optional_text(std::string_view key) const { return (*this)[key].is_null() ? std::string() : text(key); }
  bool flag(std::string_view key) const;

  void succeed();
  void succeed(const Json& data);
  /// For data that is already text, and may be nested deeper than a Json may.
  void succeed_with_raw(std::string_view data);
  void fail(std::string_view error);

  /// Writes an event that carries the command's id.
  void report(std::string_view type, const Json& fields);
  void let_next_start() const { let_next_start_(); }

 private:
  void respond(const Json& outcome, std::string_view data = {});
  Json record(std::string_view type, const Json& fields) const;

  Json command_;
  EventStream& out_;
  std::function<void()> let_next_start_;
  bool answered_ = false;
};

}  // namespace piso::rpc
