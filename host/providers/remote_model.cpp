// A request goes out in the model's wire format. If the server refuses a part of it, Concessions takes that part out
// and the request goes out again. What was given up stays so for the conversation, unless it did not help.
#include "providers/remote_model.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include <fmt/core.h>

#include "base/install_tree.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "providers/concessions.hpp"
#include "providers/formats/common.hpp"
#include "providers/formats/formats.hpp"
#include "providers/http/certificates.hpp"
#include "providers/http/url.hpp"
#include "providers/reply/download.hpp"
#include "providers/request/encoded_conversation.hpp"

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

/// An address without its password and its query.
std::string address_for_log(const std::string& url) {
  const std::string_view address = std::string_view(url).substr(0, url.find('?'));
  const std::size_t path = address.find('/', address.find("//") + 2);
  return origin_of(url).append(address.substr(std::min(path, address.size())));
}

std::int64_t millis_since(SteadyClock::time_point start) {
  return std::chrono::duration_cast<Millis>(SteadyClock::now() - start).count();
}

std::string describe_outcome(const ModelReply& reply) {
  const AssistantMessage& message = reply.message;
  if (!message.failed()) {
    return fmt::format("{}, with {} tokens in ({} from the cache) and {} out",
                       kStopReasonNames.name_of(message.stop_reason), message.usage.prompt(), message.usage.cache_read,
                       message.usage.output);
  }
  const char* next = reply.remedy == Remedy::None      ? ""
                     : reply.remedy == Remedy::Compact ? " (calls for a compaction)"
                                                       : " (calls for a retry)";
  return message.error_message + next;
}

/// The model as it is asked now, and the conversation in its format.
struct WireState {
  WireState(const ModelInfo& configured, const Concessions& concessions)
      : model(concessions.applied_to(configured)),
        format(make_wire_format(model)),
        conversation(model, *format, concessions.imageless()) {}

  const ModelInfo model;
  const std::unique_ptr<WireFormat> format;
  EncodedConversation conversation;
};

class RemoteModel final : public Model {
 public:
  RemoteModel(ModelInfo info, ProviderOptions options) : info_(std::move(info)), options_(std::move(options)) {
    adopt({});
  }

  const ModelInfo& info() const override { return info_; }

  ModelReply complete(const ModelRequest& request, const StreamObserver& observer,
                      const std::stop_token& stop) override {
    ReplyBuilder unsent(info_, {});
    try {
      if (stop.stop_requested()) return unsent.abort();
      const Credentials credentials = options_.credentials ? options_.credentials(stop) : Credentials();
      if (std::exchange(is_on_plan_, credentials.is_sign_in) != credentials.is_sign_in) {
        adopt(is_on_plan_ ? Concessions::of_chatgpt_plan() : Concessions());
      }
      return negotiate(request, credentials, observer, stop);
    } catch (const ProviderFailure& failure) {
      return unsent.fail(failure);
    } catch (const std::exception& error) {
      return stop.stop_requested() ? unsent.abort() : unsent.fail({Remedy::None, error.what()});
    }
  }

 private:
  struct Attempt {
    ModelReply reply;
    std::optional<ProviderFailure> refusal;  ///< A failure that came before any of the reply.
  };

  void adopt(Concessions concessions) {
    concessions_ = std::move(concessions);
    wire_ = std::make_unique<WireState>(info_, concessions_);
  }

  /// Sends the request, and again with one more concession after each refusal that allows one.
  ModelReply negotiate(const ModelRequest& request, const Credentials& credentials, const StreamObserver& observer,
                       const std::stop_token& stop) {
    const Concessions before = concessions_;
    std::optional<ModelReply> first_refusal;
    while (true) {
      SentRequest sent = prepare(request);
      const auto start = SteadyClock::now();
      Attempt attempt = send(sent, credentials, observer, stop);
      if (options_.debug) {
        options_.debug(fmt::format("after {} ms: {}", millis_since(start), describe_outcome(attempt.reply)));
      }

      Concessions next = concessions_;
      if (const auto news = attempt.refusal ? next.concede(*attempt.refusal, sent) : std::nullopt) {
        const std::string notice = fmt::format("Asking again {}, after {}", *news, attempt.reply.message.error_message);
        if (observer.on_notice) observer.on_notice(notice);
        if (options_.debug) options_.debug("asking again " + *news);
        if (!first_refusal) first_refusal = std::move(attempt.reply);
        adopt(std::move(next));
        continue;
      }
      if (first_refusal && attempt.refusal && attempt.reply.remedy != Remedy::Retry) {
        adopt(before);
        if (attempt.refusal->has(Cause::WrongFormat)) return *first_refusal;  // The other format was only a guess.
      }
      return std::move(attempt.reply);
    }
  }

  SentRequest prepare(const ModelRequest& request) {
    const ModelInfo& model = wire_->model;
    wire_->conversation.update(request);
    const std::int64_t prompt = wire_->conversation.estimated_tokens();
    const std::int64_t max_tokens = std::min(output_limit(request, prompt), concessions_.highest_limit(prompt));

    Json settings = wire_->format->settings(request, max_tokens);
    const auto by_level = model.sampling_params_by_level.find(model.clamp(request.thinking));
    for (const RawJson& extra :
         {model.sampling_params, by_level != model.sampling_params_by_level.end() ? by_level->second : RawJson()}) {
      if (!extra.empty()) wire_->format->sampling_fields(settings).update(from_raw(extra));
    }
    concessions_.remove_refused_fields(settings);
    return {request, model, std::move(settings), prompt, max_tokens};
  }

  /// Some servers refuse a request whose prompt and output limit do not fit the window together, and OpenRouter counts
  /// up to 12% more than the provider behind it.
  std::int64_t output_limit(const ModelRequest& request, std::int64_t estimate) const {
    const std::int64_t window = info_.context_window;
    const auto prompt = static_cast<std::int64_t>(static_cast<double>(estimate) * tokens_per_estimate_);
    const std::int64_t margin = std::max(std::min<std::int64_t>(4096, window / 16), prompt * 15 / 100);
    const std::int64_t least_useful = std::max<std::int64_t>(window / 16, 1024);
    return std::min({request.max_tokens.value_or(info_.max_tokens), info_.max_tokens,
                     std::max(window - prompt - margin, least_useful)});
  }

  Attempt send(const SentRequest& sent, const Credentials& credentials, const StreamObserver& observer,
               const std::stop_token& stop) {
    ReplyBuilder reply(sent.model, observer.on_delta);
    try {
      return {exchange(sent, credentials, reply, observer, stop)};
    } catch (const ProviderFailure& failure) {
      const bool is_refusal = reply.size() == 0;
      ModelReply failed = fail(reply, failure, credentials);
      // Where signatures cover the prefix, only the stale ones need go, and those of later replies will hold.
      if (failure.status == 400 && failure.has(Cause::Signature) && wire_->conversation.void_signatures()) {
        failed.remedy = Remedy::Retry;
        return {std::move(failed)};
      }
      return {std::move(failed), is_refusal ? std::optional(failure) : std::nullopt};
    } catch (const std::exception& error) {
      return {fail(reply, {Remedy::None, error.what()}, credentials)};
    }
  }

  ModelReply exchange(const SentRequest& sent, const Credentials& credentials, ReplyBuilder& reply,
                      const StreamObserver& observer, const std::stop_token& stop) {
    EncodedConversation& conversation = wire_->conversation;
    HttpRequest post{wire_->format->url(), headers(credentials, sent.request), conversation.body(sent.settings)};
    std::string rewritten;
    if (observer.on_request) {
      for (const std::string_view piece : post.body) rewritten += piece;
      observer.on_request(rewritten);
      post.body = {rewritten};
    }
    if (options_.debug) {
      options_.debug(fmt::format("POST {} for {}: {} messages, {} tools, about {} tokens, {}",
                                 address_for_log(post.url), info_.reference(), sent.request.messages.size(),
                                 sent.request.tools.size(), sent.prompt_tokens, dump_json(sent.settings)));
    }
    client(observer).post(std::move(post));

    ReplyReader reader(wire_->format->decoder(reply), observer.on_stream_event);
    const std::optional<Ending> ending = Download(*http_, reply, observer, options_, is_known_slow_).run(reader, stop);
    if (!ending) {
      http_->cancel();
      return reply.abort();
    }
    http_->release();
    learn_from_usage(reply.usage(), observer);
    // vLLM reports a reply that ran into the limit as complete, if it ends in a tool call.
    ModelReply result = reply.finish(reply.usage().output == sent.max_tokens ? Ending::OutputLimit : *ending);
    // LM Studio answers an overflow with nothing.
    if (result.remedy == Remedy::Retry && sent.prompt_tokens > info_.context_window) result.remedy = Remedy::Compact;
    // Claude may think that it has nothing left to say when text follows the results of its calls.
    if (result.remedy == Remedy::Retry && conversation.ends_in_text_after_results()) result.remedy = Remedy::Prompt;
    result.message.prefix_digest = conversation.prefix_digest();
    return result;
  }

  HttpClient& client(const StreamObserver& observer) {
    if (http_) return *http_;
    if (observer.on_notice && info_.base_url.starts_with("https:")) {
      for (const std::string& fault : named_certificates().faults) observer.on_notice(fault);
    }
    return http_.emplace(options_.proxy);
  }

  HttpHeaders headers(const Credentials& credentials, const ModelRequest& request) const {
    const bool has_own_header = !credentials.key_header.empty() && !credentials.api_key.empty();
    HttpHeaders headers = wire_->format->headers(has_own_header ? "" : credentials.api_key);
    if (has_own_header) headers[credentials.key_header] = "Bearer " + credentials.api_key;
    headers.merge(session_headers(wire_->model, request.session_id));
    headers.insert({{"content-type", "application/json"}, {"user-agent", fmt::format("piso/{}", version())}});
    for (const auto& [name, value] : credentials.headers) headers[to_lower(name)] = value;
    return headers;
  }

  void learn_from_usage(const Usage& usage, const StreamObserver& observer) {
    constexpr std::int64_t kSmallestWindow = 4096;
    const std::int64_t estimate = wire_->conversation.estimated_tokens();
    if (usage.prompt() == 0) return;
    tokens_per_estimate_ = std::clamp(static_cast<double>(usage.prompt()) / static_cast<double>(estimate), 1.0, 2.0);

    // Ollama cuts a prompt to the window that it was started with, and this count is the only sign of it.
    const std::int64_t least = estimate - wire_->conversation.thinking_tokens();  // Many servers drop the thinking.
    const bool looks_cut = least > kSmallestWindow && usage.prompt() < least / 2;
    if (looks_cut && observer.on_notice && !std::exchange(warned_of_cut_, true)) {
      observer.on_notice(
          fmt::format("{} counted {} tokens in a prompt of about {}, so the server may have cut it. "
                      "Give the server a larger context, or lower the model's contextWindow",
                      info_.reference(), usage.prompt(), least));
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
    // Cerebras gives no reason for an overflow.
    if (failure.status == 400 && trim(failure.body).empty() && is_served_by(info_, "cerebras", "cerebras.ai")) {
      result.remedy = Remedy::Compact;
    }
    return result;
  }

  const ModelInfo info_;
  const ProviderOptions options_;
  Concessions concessions_;
  std::unique_ptr<WireState> wire_;
  std::optional<HttpClient> http_;    ///< Made for the first request, as it waits for libcurl.
  double tokens_per_estimate_ = 1.3;  ///< As the server counted last time; at first, as is usual for code.
  bool is_on_plan_ = false;
  bool is_known_slow_ = false;
  bool warned_of_cut_ = false;
};

}  // namespace

std::unique_ptr<Model> make_remote_model(ModelInfo info, ProviderOptions options) {
  return std::make_unique<RemoteModel>(std::move(info), std::move(options));
}

}  // namespace piso
