#include "frontends/terminal/markdown/table.hpp"

#include <algorithm>
#include <numeric>
#include <optional>

#include "frontends/terminal/text/layout.hpp"

namespace piso::terminal {
namespace {

/// Narrows the widest columns until all fit.
std::optional<std::vector<int>> column_widths(const Table& table, int width) {
  constexpr int kNarrowest = 8;
  std::vector<int> widths(table.alignments.size(), 1);
  for (const Lines& row : table.rows) {
    for (std::size_t column = 0; column < widths.size(); ++column) {
      widths[column] = std::min(std::max(widths[column], row[column].width()), width);
    }
  }
  const int borders = 3 * static_cast<int>(widths.size()) + 1;
  for (int excess = std::reduce(widths.begin(), widths.end()) + borders - width; excess > 0; --excess) {
    if (--*std::ranges::max_element(widths) < kNarrowest) return std::nullopt;
  }
  return widths;
}

Line table_border(const std::vector<int>& widths, std::string_view left, std::string_view middle,
                  std::string_view right) {
  std::string text;
  for (const int width : widths) text.append(text.empty() ? left : middle).append(repeat("─", width + 2));
  return Line(text.append(right), kBorder);
}

Lines table_row(const Lines& cells, const std::vector<Alignment>& alignments, const std::vector<int>& widths) {
  std::vector<Lines> wrapped;
  for (std::size_t column = 0; column < widths.size(); ++column) wrapped.push_back(wrap(cells[column], widths[column]));
  Lines rows(std::ranges::max(wrapped, {}, &Lines::size).size(), Line("│", kBorder));
  for (std::size_t column = 0; column < widths.size(); ++column) {
    wrapped[column].resize(rows.size());
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const Line& text = wrapped[column][row];
      const int slack = widths[column] - text.width();
      const int before = alignments[column] == Alignment::Right    ? slack
                         : alignments[column] == Alignment::Center ? slack / 2
                                                                   : 0;
      rows[row].add(Line().pad_to(before + 1).add(text).pad_to(widths[column] + 2)).add("│", kBorder);
    }
  }
  return rows;
}

Lines table_as_records(const Table& table, int width) {
  const Lines& head = table.rows.front();
  Lines rows;
  for (std::size_t row = table.rows.size() > 1 ? 1 : 0; row < table.rows.size(); ++row) {
    if (!rows.empty()) rows.emplace_back();
    for (std::size_t column = 0; column < head.size(); ++column) {
      Line field = head[column];
      if (row > 0) field.add(field.empty() ? "" : ": ").add(table.rows[row][column]);
      append(rows, hang(wrap(field, width - 2), {}, Line("  ")));
    }
  }
  return rows;
}

}  // namespace

Lines render_table(Table table, int width) {
  if (table.rows.empty() || table.alignments.empty()) return {};
  for (Lines& row : table.rows) row.resize(table.alignments.size());
  const auto widths = column_widths(table, width);
  if (!widths) return table_as_records(table, width);

  std::vector<Lines> bands;
  for (const Lines& row : table.rows) bands.push_back(table_row(row, table.alignments, *widths));
  const bool has_tall_rows =
      std::any_of(bands.begin() + 1, bands.end(), [](const Lines& band) { return band.size() > 1; });
  Lines rows{table_border(*widths, "┌", "┬", "┐")};
  for (std::size_t band = 0; band < bands.size(); ++band) {
    if (band == 1 || (band > 1 && has_tall_rows)) rows.push_back(table_border(*widths, "├", "┼", "┤"));
    append(rows, std::move(bands[band]));
  }
  rows.push_back(table_border(*widths, "└", "┴", "┘"));
  return rows;
}

}  // namespace piso::terminal
