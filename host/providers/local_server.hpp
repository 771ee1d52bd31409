// Finds out what a server of the user's own offers. Only the address that was given is asked.
#pragma once

#include <cstdint>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

namespace piso {

struct LocalModel {
  std::string id;
  std::int64_t context_window = 0;
  bool is_window_assumed = false;  ///< The server does not tell it, or not before the model is loaded.
  bool reasoning = false;
  bool accepts_images = false;
};

struct LocalServer {
  std::string kind;  ///< ollama, llama-cpp, lm-studio, vllm, or local for any other.
  std::string base_url;
  std::vector<LocalModel> models;
};

/// `address` is as people type it, such as `localhost:11434` or a URL that ends in `/v1`. No value if the server wants
/// a key and `api_key` is empty. Throws an Error if it cannot be reached or has no model to chat with.
std::optional<LocalServer> survey_local_server(std::string_view address, const std::string& api_key,
                                               const std::string& proxy, const std::stop_token& stop);

}  // namespace piso
