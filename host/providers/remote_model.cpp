#include "providers/remote_model.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include <fmt/core.h>

#include "base/install_tree.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "providers/reply/download.hpp"
#include "providers/request/transcript.hpp"

namespace piso {
namespace {

/// Servers quote a key that they refuse, and the message goes on to the session file.
std::string without_secrets(std::string text, const Credentials& credentials) {
  const auto hide = [&text](std::string_view secret) {
    constexpr std::size_t kShortestSecret = 8;  // Placeholders such as "none" are ordinary words.
    if (secret.size() >= kShortestSecret) text = replace_all(text, secret, "[hidden]");
  };
  hide(trim(credentials.api_key));
  for (const auto& [name, value] : credentials.headers) hide(split(trim(value), ' ').back());
  return text;
}

class RemoteModel final : public Model {
 public:
  RemoteModel(ModelInfo info, std::unique_ptr<WireFormat> format, ProviderOptions options)
      : info_(std::move(info)), format_(std::move(format)), options_(std::move(options)) {}

  const ModelInfo& info() const override { return info_; }

  ModelReply complete(const ModelRequest& request, const StreamObserver& observer,
                      const std::stop_token& stop) override {
    ReplyBuilder reply(info_, observer.on_delta);
    Credentials credentials;
    try {
      if (stop.stop_requested()) return reply.abort();
      if (options_.credentials) credentials = options_.credentials(stop);
      return exchange(request, credentials, reply, observer, stop);
    } catch (const ProviderFailure& failure) {
      return fail(reply, failure, credentials);
    } catch (const std::exception& error) {
      return stop.stop_requested() ? reply.abort() : fail(reply, {Remedy::None, error.what()}, credentials);
    }
  }

 private:
  ModelReply exchange(const ModelRequest& request, const Credentials& credentials, ReplyBuilder& reply,
                      const StreamObserver& observer, const std::stop_token& stop) {
    transcript_.update(request);
    const std::int64_t max_tokens = output_limit(request);
    HttpRequest post{format_->url(), headers(credentials), transcript_.body(settings(request, max_tokens))};
    std::string rewritten;
    if (observer.on_request) {
      for (const std::string_view piece : post.body) rewritten += piece;
      observer.on_request(rewritten);
      post.body = {rewritten};
    }
    if (!http_) http_.emplace(options_.proxy);
    http_->post(std::move(post));

    ReplyReader reader(format_->decoder(reply), observer.on_stream_event);
    const std::optional<Ending> ending = Download(*http_, reply, observer, options_.idle_timeout).run(reader, stop);
    if (!ending) {
      http_->cancel();
      return reply.abort();
    }
    http_->release();
    learn_from(reply.usage(), observer);
    // vLLM reports a reply that ran into the limit as complete, if it ends in a tool call.
    ModelReply result = reply.finish(reply.usage().output == max_tokens ? Ending::OutputLimit : *ending);
    // LM Studio answers an overflow with nothing.
    if (result.remedy == Remedy::Retry && transcript_.estimated_tokens() > info_.context_window) {
      result.remedy = Remedy::Compact;
    }
    // Claude may take its turn to be over when text follows the results of its calls.
    if (result.remedy == Remedy::Retry && transcript_.ends_in_text_after_results()) result.remedy = Remedy::Prompt;
    result.message.prefix_digest = transcript_.prefix_digest();
    return result;
  }

  HttpHeaders headers(const Credentials& credentials) const {
    HttpHeaders headers = format_->headers(credentials.api_key);
    headers.insert({{"content-type", "application/json"}, {"user-agent", fmt::format("piso/{}", version())}});
    for (const auto& [name, value] : credentials.headers) headers[to_lower(name)] = value;
    return headers;
  }

  Json settings(const ModelRequest& request, std::int64_t max_tokens) const {
    Json settings = format_->settings(request, max_tokens);
    if (const Json extra = from_raw(info_.sampling_params); extra.is_object()) settings.update(extra);
    return settings;
  }

  /// Some servers refuse a request whose prompt and output limit do not fit the window together.
  std::int64_t output_limit(const ModelRequest& request) const {
    constexpr double kMargin = 1.05;
    const double prompt = static_cast<double>(transcript_.estimated_tokens()) * tokens_per_estimate_ * kMargin;
    const std::int64_t room = info_.context_window - static_cast<std::int64_t>(prompt);
    const std::int64_t least_useful = std::max<std::int64_t>(info_.context_window / 16, 1024);
    return std::min({request.max_tokens.value_or(info_.max_tokens), info_.max_tokens, std::max(room, least_useful)});
  }

  void learn_from(const Usage& usage, const StreamObserver& observer) {
    constexpr std::int64_t kSmallestWindow = 4096;
    const std::int64_t estimate = transcript_.estimated_tokens();
    if (usage.prompt() == 0) return;
    tokens_per_estimate_ = std::clamp(static_cast<double>(usage.prompt()) / static_cast<double>(estimate), 1.0, 2.0);

    // Ollama cuts a prompt to the window that it was started with, and this count is the only sign of it.
    const bool looks_cut = estimate > kSmallestWindow && usage.prompt() < estimate / 2;
    if (looks_cut && observer.on_notice && !std::exchange(warned_of_cut_, true)) {
      observer.on_notice(
          fmt::format("{} counted {} tokens in a prompt of about {}, so the server may have cut it. "
                      "Give the server a larger context, or lower the model's contextWindow",
                      info_.reference(), usage.prompt(), estimate));
    }
  }

  ModelReply fail(ReplyBuilder& reply, const ProviderFailure& failure, const Credentials& credentials) {
    if (http_) http_->cancel();
    ModelReply result = reply.fail(failure);
    std::string& message = result.message.error_message;
    message = without_secrets(message, credentials);
    if (failure.status == 401 || failure.status == 403) {
      message +=
          credentials.api_key.empty() ? " (no key was sent)" : fmt::format(" (the key is from {})", credentials.origin);
    }
    if (failure.status == 400 && contains(message, "signature") && transcript_.void_signatures()) {
      result.remedy = Remedy::Retry;
    }
    return result;
  }

  const ModelInfo info_;
  const std::unique_ptr<WireFormat> format_;
  const ProviderOptions options_;
  Transcript transcript_{info_, *format_};
  std::optional<HttpClient> http_;    ///< Made for the first request, as it waits for libcurl.
  double tokens_per_estimate_ = 1.3;  ///< As the server counted last time; at first, as is usual for code.
  bool warned_of_cut_ = false;
};

}  // namespace

std::unique_ptr<Model> make_remote_model(ModelInfo info, std::unique_ptr<WireFormat> format, ProviderOptions options) {
  return std::make_unique<RemoteModel>(std::move(info), std::move(format), std::move(options));
}

}  // namespace piso
