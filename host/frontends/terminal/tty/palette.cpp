#include "frontends/terminal/tty/palette.hpp"

#include <array>

#include <fmt/core.h>

namespace piso::terminal {
namespace {

/// For each Ink up to Number, its parameters in each Palette.
constexpr std::array<std::array<std::string_view, 4>, 11> kInkParameters{{
    {"", "", "", ""},                        // Plain
    {";2", ";2", ";38;5;246", ";38;5;242"},  // Muted
    {";2", ";2", ";38;5;240", ";38;5;250"},  // Border
    {"", ";36", ";38;5;74", ";38;5;25"},     // Accent
    {"", ";32", ";38;5;114", ";38;5;28"},    // Success
    {"", ";33", ";38;5;179", ";38;5;130"},   // Warning
    {"", ";31", ";38;5;210", ";38;5;160"},   // Error
    {"", ";36", ";38;5;116", ";38;5;24"},    // Code
    {"", ";35", ";38;5;176", ";38;5;90"},    // Keyword
    {"", ";32", ";38;5;150", ";38;5;22"},    // String
    {"", ";33", ";38;5;216", ";38;5;94"},    // Number
}};

std::string color_parameters(const Style& style, Palette palette) {
  if (style.ink < Ink::Basic) {
    return std::string(kInkParameters[static_cast<std::size_t>(style.ink)][static_cast<std::size_t>(palette)]);
  }
  if (palette == Palette::None) return {};
  if (style.ink == Ink::Basic) return fmt::format(";{}", 30 + style.color);
  return fmt::format(";38;2;{};{};{}", style.color >> 16, style.color >> 8 & 255, style.color & 255);
}

/// A colour's parameters start with 3 for the text, and with 4 for what is behind it.
std::string background_parameters(const Style& style, Palette palette) {
  std::string parameters = color_parameters({.ink = style.background, .color = style.background_color}, palette);
  if (parameters.starts_with(";3")) return parameters.replace(1, 1, "4");
  return parameters.empty() || palette == Palette::None ? "" : ";100";  // Grey, for the inks that only dim.
}

std::string style_parameters(const Style& style, Palette palette) {
  std::string parameters = color_parameters(style, palette) + background_parameters(style, palette);
  if (style.bold) parameters += ";1";
  if (style.dim) parameters += ";2";
  if (style.italic) parameters += ";3";
  if (style.underline) parameters += ";4";
  if (style.inverse) parameters += ";7";
  if (style.struck) parameters += ";9";
  return parameters;
}

}  // namespace

std::string paint(const Line& line, Palette palette) {
  std::string bytes;
  std::string in_force;
  std::size_t start = 0;
  for (const Line::Run& run : line.runs()) {
    if (std::string parameters = style_parameters(run.style, palette); parameters != in_force) {
      in_force = std::move(parameters);
      bytes.append("\x1b[0").append(in_force).append("m");
    }
    bytes.append(line.text(), start, run.end - start);
    start = run.end;
  }
  return in_force.empty() ? bytes : bytes + "\x1b[0m";
}

}  // namespace piso::terminal
