#pragma once

#include <vector>

#include "frontends/terminal/text/line.hpp"

namespace piso::terminal {

enum class Alignment { Left, Center, Right };

struct Table {
  std::vector<Alignment> alignments;  ///< One for each column.
  std::vector<Lines> rows;            ///< Of cells; the first is the head.
};

/// A box whose cells wrap, or where no box would be legible, a list of records.
Lines render_table(Table table, int width);

}  // namespace piso::terminal
