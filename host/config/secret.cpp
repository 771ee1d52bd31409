#include "config/secret.hpp"

#include <algorithm>
#include <cctype>
#include <string_view>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"

namespace piso {
namespace {

constexpr Millis kSecretCommandTimeout(60'000);  // A password manager may be waiting for a fingerprint.

/// The name of the variable that `text` starts with; empty if there is none.
std::string_view leading_name(std::string_view text) {
  if (text.empty() || std::isdigit(static_cast<unsigned char>(text.front())) != 0) return {};
  const auto in_name = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  return {text.begin(), std::ranges::find_if_not(text, in_name)};
}

struct Interpolated {
  std::string text;
  std::string unset_variable;
};

Interpolated interpolate(std::string_view rest, const Environment& variables) {
  Interpolated result;
  for (std::size_t at = 0; (at = rest.find('$')) != std::string_view::npos;) {
    result.text += rest.substr(0, at);
    rest.remove_prefix(at + 1);
    const bool braced = rest.starts_with('{');
    const std::string name(leading_name(rest.substr(braced ? 1 : 0)));
    if (rest.starts_with('$') || rest.starts_with('!')) {
      result.text += rest.front();
      rest.remove_prefix(1);
    } else if (name.empty() || (braced && !rest.substr(name.size() + 1).starts_with('}'))) {
      result.text += '$';
    } else {
      const std::string value = variables.contains(name) ? variables.at(name) : environment_variable(name.c_str());
      if (value.empty()) result.unset_variable = name;
      result.text += value;
      rest.remove_prefix(name.size() + (braced ? 2 : 0));
    }
  }
  result.text += rest;
  return result;
}

std::string output_of(const Secret& secret, const std::stop_token& stop) {
  const Command command{.argv = {"/bin/sh", "-c", secret.expression.substr(1)}, .environment = secret.variables};
  const Captured run = run_process(command, {.timeout = kSecretCommandTimeout, .stop = stop, .max_bytes = 1 << 16});
  if (stop.stop_requested()) throw Error("the command in {} was stopped", secret.origin);
  if (run.killed) throw Error("the command in {} did not finish within a minute", secret.origin);
  if (run.exit_code != 0) {
    throw Error("the command in {} failed with exit code {}{}{}", secret.origin, run.exit_code,
                run.err.empty() ? "" : ": ", one_line(run.err, 200));
  }
  if (trim(run.out).empty()) throw Error("the command in {} printed nothing", secret.origin);
  return run.out;
}

}  // namespace

Secret Secret::literal(const std::string& text, std::string origin) {
  return {(text.starts_with('!') ? "$" : "") + replace_all(text, "$", "$$"), std::move(origin)};
}

bool Secret::is_available() const { return is_command() || interpolate(expression, variables).unset_variable.empty(); }

std::string Secret::reveal(const std::stop_token& stop) const {
  const Interpolated value = is_command() ? Interpolated{output_of(*this, stop)} : interpolate(expression, variables);
  if (!value.unset_variable.empty()) throw Error("{} needs ${}, which is not set", origin, value.unset_variable);
  const std::string_view line = trim(value.text);
  if (std::ranges::any_of(line, [](unsigned char c) { return std::iscntrl(c) != 0; })) {
    throw Error("the value from {} has a line break or a control character in it", origin);
  }
  return std::string(line);
}

}  // namespace piso
