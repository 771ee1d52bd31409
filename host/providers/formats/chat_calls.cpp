#include "providers/formats/chat_calls.hpp"

#include <algorithm>
#include <utility>

#include "base/json.hpp"
#include "base/text.hpp"

namespace piso {

void CallAssembler::add(const CallFragment& fragment) {
  reply_.account_for(fragment.signature.size());
  const Call* call = find(fragment);
  if (call == nullptr && fragment.id.empty() && fragment.name.empty() && fragment.arguments.empty()) {
    if (!fragment.signature.empty()) early_signature_ = fragment.signature;
    return;
  }
  std::size_t block = call != nullptr ? call->block : start(fragment, std::string(fragment.name));

  if (fragment.arguments.starts_with('{') && has_whole_arguments(block)) {
    // A second object: the real one after a placeholder, a repetition, or another call of the same tool.
    std::string& arguments = reply_.text(block);
    if (arguments == fragment.arguments || fragment.arguments == "{}") return;
    if (trim(arguments) == "{}") {
      arguments.clear();
    } else {
      block = start(fragment, fragment.name.empty() ? reply_.block<ToolCall>(block).name : std::string(fragment.name));
    }
  }
  auto& target = reply_.block<ToolCall>(block);
  if (target.name.empty()) target.name = fragment.name;
  if (!fragment.signature.empty()) target.signature = fragment.signature;
  reply_.append(block, fragment.arguments);
}

/// Returns null if the fragment starts a new call.
const CallAssembler::Call* CallAssembler::find(const CallFragment& fragment) const {
  const auto last_with = [this](auto matches) -> const Call* {
    const auto found = std::find_if(calls_.rbegin(), calls_.rend(), matches);
    return found != calls_.rend() ? &*found : nullptr;
  };
  const auto same_id = [&](const Call& call) { return !fragment.id.empty() && call.id == fragment.id; };
  const auto same_index = [&](const Call& call) { return !fragment.index || call.index == fragment.index; };

  if (const Call* call = last_with([&](const Call& c) { return same_id(c) && same_index(c); })) return call;
  if (const Call* call = last_with(same_id); call != nullptr && fragment.name.empty()) return call;
  if (const Call* call = last_with(same_index)) return starts_another(*call, fragment) ? nullptr : call;
  return fragment.id.empty() && fragment.name.empty() && !calls_.empty() ? &calls_.back() : nullptr;
}

/// Only a fragment with a name can start a call, since some gateways give each fragment an id of its own.
bool CallAssembler::starts_another(const Call& call, const CallFragment& fragment) const {
  const std::string& name = reply_.block<ToolCall>(call.block).name;
  if (fragment.name.empty() || name.empty()) return false;
  if (fragment.name != name || has_whole_arguments(call.block)) return true;
  const bool in_mid_arguments = !fragment.arguments.empty() && !trim(fragment.arguments).starts_with('{');
  return !fragment.id.empty() && !call.id.empty() && !in_mid_arguments;
}

std::size_t CallAssembler::start(const CallFragment& fragment, std::string name) {
  const std::size_t block = reply_.open(ToolCall{
      .id = std::string(fragment.id), .name = std::move(name), .signature = std::exchange(early_signature_, {})});
  calls_.push_back({fragment.index, std::string(fragment.id), block});
  return block;
}

bool CallAssembler::has_whole_arguments(std::size_t block) const {
  const std::string_view arguments = trim(reply_.text(block));
  return arguments.ends_with('}') && Json::accept(arguments);
}

}  // namespace piso
