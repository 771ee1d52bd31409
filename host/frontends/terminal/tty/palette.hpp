#pragma once

#include <string>

#include "frontends/terminal/text/line.hpp"

namespace piso::terminal {

enum class Palette {
  None,    ///< No colours at all.
  System,  ///< The terminal's own 16, for as long as its background is unknown.
  Dark,
  Light,
};

/// The bytes that draw `line`. They leave the terminal's attributes at their defaults.
std::string paint(const Line& line, Palette palette);

}  // namespace piso::terminal
