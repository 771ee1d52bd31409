#pragma once

#include "reflection/editor.hpp"
#include "reflection/findings.hpp"

namespace sleeptime {

/// Whether the editor reads the payload too, as it must to follow an instruction or to use its shell.
bool editor_reads_payload(const ReflectionContext& context);

/// With `"checks": true`: the model proposes, and code admits. It makes no request if the user typed nothing.
Findings reflect_checked(const ReflectionContext& context, const Editor::Task& task);

}  // namespace sleeptime
