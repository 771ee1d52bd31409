#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace mcp {

/// Returns the indexes of the texts that share a word with the query, ranked by BM25 with the best first.
std::vector<std::size_t> rank_texts(const std::vector<std::string>& texts, std::string_view query);

}  // namespace mcp
