#pragma once

#include "reflection/editor.hpp"
#include "reflection/findings.hpp"

namespace sleeptime {

/// With `"checks": false`: the editor's lines are taken as it wrote them, but for those that the user has withdrawn.
Findings reflect_unchecked(const ReflectionContext& context, Editor::Task task);

}  // namespace sleeptime
