// What the user is told when a session opens.
#pragma once

#include "frontends/terminal/commands/commands.hpp"
#include "frontends/terminal/transcript/item.hpp"

namespace piso::terminal {

ItemPtr banner_item(RenditionPtr header);

/// Lists what has loaded, names once what only pi can load, and sees to a missing model.
void finish_welcome(const CommandCall& call, bool is_quiet);

}  // namespace piso::terminal
