// A tool that fetches a page. It waits inside the host, so its calls run side by side and Esc ends them.
#include <piso/plugin.hpp>
#include <piso/text.hpp>

using namespace piso::sdk;

class WebFetch {
 public:
  explicit WebFetch(Host host) : network_(host.network()) {
    host.tools().add({.name = "web_fetch",
                      .description = "Fetch the text at an http or https address",
                      .parameters = Json::parse(
                          R"({"type": "object", "required": ["url"], "properties": {"url": {"type": "string"}}})"),
                      .run = [this](const ToolRun& run) { return fetch(run.arguments["url"].string()); }});
  }

 private:
  static constexpr std::size_t kMaxBytes = 50 << 10;

  ToolOutput fetch(const std::string& url) const {
    std::string text;
    const auto collect = [&](const NetworkApi::Response& piece) { return (text += piece.body).size() <= kMaxBytes; };
    const NetworkApi::Response response = network_.stream({.url = url, .timeout = std::chrono::seconds(30)}, collect);

    const std::string type = to_lower(response.headers["content-type"].string("text/plain"));
    if (!response.ok()) return ToolOutput::error("The server answered " + std::to_string(response.status) + '.');
    if (!type.starts_with("text/") && !contains(type, "json") && !contains(type, "xml")) {
      return ToolOutput::error("That is " + type + ", not text.");
    }
    return text.size() > kMaxBytes ? std::string(utf8_head(text, kMaxBytes)) + "\n[The rest was left out.]" : text;
  }

  NetworkApi network_;
};

PISO_PLUGIN(WebFetch, "1.0.0", "A tool that fetches a web page")
