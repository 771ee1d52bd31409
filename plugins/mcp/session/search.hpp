#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace mcp {

/// The places in `texts` of those that share a word with the query, the best first, by BM25.
std::vector<std::size_t> rank_texts(const std::vector<std::string>& texts, std::string_view query);

}  // namespace mcp
