#include "providers/local_server.hpp"

#include <algorithm>
#include <charconv>

#include "base/error.hpp"
#include "base/text.hpp"
#include "config/json_file.hpp"
#include "providers/formats/common.hpp"
#include "providers/http/fetch.hpp"
#include "providers/http/url.hpp"

namespace piso {
namespace {

/// The least with which Ollama and LM Studio load a model. Ollama cuts a longer prompt without a word.
constexpr std::int64_t kAssumedWindow = 4096;

/// Without the path of any API.
std::string server_root(std::string_view typed) {
  std::string root(trim(typed));
  if (!contains(root, "://")) root = "http://" + root;
  for (const std::string_view ending : {"/", "/chat/completions", "/models", "/v1", "/api"}) {
    if (root.ends_with(ending)) root.resize(root.size() - ending.size());
  }
  if (origin_of(root).empty()) throw Error("the address is not one like localhost:11434 or http://host:8080/v1");
  return root;
}

/// The item of `list` whose `key` is `id`; null if there is none.
const Json& item_with(const Json& list, std::string_view key, const std::string& id) {
  const auto found =
      std::find_if(list.begin(), list.end(), [&](const Json& item) { return string_field(item, key) == id; });
  return found != list.end() ? *found : field(list, "");
}

/// The `num_ctx` of a Modelfile's parameters; 0 if it has none.
std::int64_t modelfile_window(const std::string& parameters) {
  constexpr std::string_view kName = "num_ctx";
  std::int64_t window = 0;
  for (const std::string_view line : split(parameters, '\n')) {
    const std::string_view value = line.starts_with(kName) ? trim(line.substr(kName.size())) : "";
    std::from_chars(value.data(), value.data() + value.size(), window);
  }
  return window;
}

class Survey {
 public:
  Survey(std::string_view address, const std::string& api_key, const std::string& proxy, const std::stop_token& stop)
      : root_(server_root(address)), api_key_(api_key), proxy_(proxy), stop_(stop) {}

  std::optional<LocalServer> run() {
    const JsonResponse list = ask("/v1/models");
    const bool is_refused = list.status == 401 || list.status == 403;
    if (is_refused && api_key_.empty()) return std::nullopt;
    if (is_refused) throw Error("{} refuses the key", origin_of(root_));
    if (list.status == 503) throw Error("{} is not ready, and may still be loading its model", origin_of(root_));
    if (!list.succeeded() || !list.body.contains("data")) {
      throw Error("{} has no list of models at /v1/models (HTTP {})", origin_of(root_), list.status);
    }
    std::string owner;
    for (const Json& entry : list.body["data"]) {
      owner = string_field(entry, "owned_by");
      const std::int64_t window = integer_field(
          entry, "max_model_len", integer_field(field(entry, "meta"), "n_ctx", integer_field(entry, "context_length")));
      if (!string_field(entry, "id").empty()) models_.push_back({string_field(entry, "id"), window});
    }
    const char* kind = owner == "vllm" ? "vllm" : owner == "llamacpp" ? read_llama_cpp() : read_other();
    if (models_.empty()) throw Error("{} has no model to chat with; load or pull one first", origin_of(root_));
    for (LocalModel& model : models_) {
      model.is_window_assumed = model.context_window <= 0;
      if (model.is_window_assumed) model.context_window = kAssumedWindow;
    }
    return LocalServer{kind, root_ + "/v1", std::move(models_)};
  }

 private:
  JsonResponse ask(std::string_view path, const std::string& body = {}) const {
    HttpRequest request{append_path(root_, path), bearer_headers(api_key_), {body}, body.empty() ? "GET" : "POST"};
    if (!body.empty()) request.headers["content-type"] = "application/json";
    return fetch_json(std::move(request), proxy_, stop_);
  }

  /// The list has the window for which the model was trained, and this the one with which it runs.
  const char* read_llama_cpp() {
    if (models_.size() == 1) {
      const Json properties = ask("/props").body;
      LocalModel& model = models_.front();
      model.context_window =
          integer_field(field(properties, "default_generation_settings"), "n_ctx", model.context_window);
      model.accepts_images = bool_field(field(properties, "modalities"), "vision");
    }
    return "llama-cpp";
  }

  const char* read_other() {
    if (const Json running = ask("/api/ps").body; running.contains("models")) {
      read_ollama(running["models"]);
      return "ollama";
    }
    if (const Json described = ask("/api/v0/models").body; described.contains("data")) {
      read_lm_studio(described["data"]);
      return "lm-studio";
    }
    return "local";
  }

  void read_ollama(const Json& running) {
    std::vector<LocalModel> chat_models;
    for (LocalModel& model : models_) {
      const Json shown = ask("/api/show", dump_json({{"model", model.id}})).body;
      const std::vector<std::string> capabilities = strings_of(field(shown, "capabilities"));
      const auto can = [&](std::string_view what) { return std::ranges::count(capabilities, what) > 0; };
      model.context_window = integer_field(item_with(running, "name", model.id), "context_length",
                                           modelfile_window(string_field(shown, "parameters")));
      model.reasoning = can("thinking");
      model.accepts_images = can("vision");
      if (capabilities.empty() || can("completion")) chat_models.push_back(model);
    }
    models_ = std::move(chat_models);
  }

  void read_lm_studio(const Json& described) {
    const auto type_of = [&](const LocalModel& model) {
      return string_field(item_with(described, "id", model.id), "type");
    };
    std::erase_if(models_, [&](const LocalModel& model) { return type_of(model) == "embeddings"; });
    for (LocalModel& model : models_) {
      model.context_window = integer_field(item_with(described, "id", model.id), "loaded_context_length");
      model.accepts_images = type_of(model) == "vlm";
    }
  }

  const std::string root_;
  const std::string& api_key_;
  const std::string& proxy_;
  const std::stop_token& stop_;
  std::vector<LocalModel> models_;
};

}  // namespace

std::optional<LocalServer> survey_local_server(std::string_view address, const std::string& api_key,
                                               const std::string& proxy, const std::stop_token& stop) {
  return Survey(address, api_key, proxy, stop).run();
}

}  // namespace piso
