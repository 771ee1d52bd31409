// bare_agent URL PROMPT...: the least that an agent must do, as the floor of the benchmark.
//
// It speaks chat completions through libcurl, runs the model's calls of bash, read and edit, and keeps piso's three
// guarantees: the session and each edit are durable, a command's processes end with it, and the server's certificate
// is checked. It has no settings, plugins, memory, limits or second chances.
#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <span>
#include <string>
#include <string_view>

#include <curl/curl.h>
#include <fcntl.h>
#include <simdjson.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

namespace {

using simdjson::dom::element;

constexpr std::size_t kSystemPromptBytes = 5000;  // About as long as piso's, with its tools.

void require(bool holds, const char* action) {
  if (holds) return;
  std::fprintf(stderr, "bare_agent: cannot %s\n", action);
  std::exit(1);
}

std::string json_string(std::string_view text) {
  std::string json = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\' || c == '\n') json += '\\';
    json += c == '\n' ? 'n' : c;
  }
  return json + '"';
}

/// Empty if there is no string at that JSON pointer.
std::string text_at(element json, const char* pointer) {
  std::string_view text;
  return json.at_pointer(pointer).get(text) == simdjson::SUCCESS ? std::string(text) : "";
}

std::string read_and_close(int fd) {
  require(fd >= 0, "open the file");
  std::string text;
  std::array<char, 1 << 16> buffer;
  for (ssize_t count = 0; (count = read(fd, buffer.data(), buffer.size())) > 0;) text.append(buffer.data(), count);
  close(fd);
  return text;
}

// ---- The tools

std::string run_bash(const std::string& command) {
  std::array<int, 2> output{};
  require(pipe2(output.data(), O_CLOEXEC) == 0, "make a pipe");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, output[1], STDOUT_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
  const char* const arguments[] = {"/bin/bash", "-c", command.c_str(), nullptr};
  pid_t shell = 0;
  require(posix_spawn(&shell, arguments[0], &actions, &attributes, const_cast<char**>(arguments), environ) == 0,
          "run bash");
  posix_spawn_file_actions_destroy(&actions);
  close(output[1]);
  std::string text = read_and_close(output[0]);
  waitpid(shell, nullptr, 0);
  kill(-shell, SIGKILL);
  return text;
}

std::string read_lines(const std::string& path, std::int64_t count) {
  const std::string text = read_and_close(open(path.c_str(), O_RDONLY));
  std::size_t end = 0;
  while (count-- > 0 && end != std::string::npos) end = text.find('\n', end + 1);
  return text.substr(0, end);
}

std::string edit(const std::string& path, const std::string& old_text, const std::string& new_text) {
  std::string text = read_and_close(open(path.c_str(), O_RDONLY));
  const std::size_t place = text.find(old_text);
  struct stat status{};
  require(place != std::string::npos && stat(path.c_str(), &status) == 0, "find the text to replace");
  text.replace(place, old_text.size(), new_text);
  const int draft = creat("draft", status.st_mode);
  require(write(draft, text.data(), text.size()) > 0 && fsync(draft) == 0 && rename("draft", path.c_str()) == 0,
          "save");
  close(draft);
  return "Edited";
}

std::string run_tool(std::string_view name, element arguments) {
  if (name == "bash") return run_bash(text_at(arguments, "/command"));
  if (name == "read") return read_lines(text_at(arguments, "/path"), arguments["limit"]);
  require(name == "edit", "run that tool");
  return edit(text_at(arguments, "/path"), text_at(arguments, "/edits/0/oldText"),
              text_at(arguments, "/edits/0/newText"));
}

// ---- The model

struct Reply {
  std::string text;
  std::string call_id;
  std::string tool;
  std::string arguments;
};

class Model {
 public:
  explicit Model(const char* url) {
    curl_easy_setopt(http_, CURLOPT_URL, url);
    curl_easy_setopt(http_, CURLOPT_FAILONERROR, 1L);
    curl_easy_setopt(http_, CURLOPT_CAINFO, std::getenv("NODE_EXTRA_CA_CERTS"));
    curl_easy_setopt(http_, CURLOPT_WRITEFUNCTION, append_to_stream);
    curl_easy_setopt(http_, CURLOPT_WRITEDATA, &stream_);
  }

  Reply ask(const std::string& messages) {
    const std::string body = R"({"stream":true,"messages":[)" + messages + "]}";
    stream_.clear();
    curl_easy_setopt(http_, CURLOPT_POSTFIELDS, body.c_str());
    require(curl_easy_perform(http_) == CURLE_OK, "ask the model");
    Reply reply;
    for (std::size_t start = 0; (start = stream_.find('{', start)) != std::string::npos;) {
      const std::size_t end = stream_.find('\n', start);
      const element chunk = parser_.parse(stream_.data() + start, end - start);
      reply.text += text_at(chunk, "/choices/0/delta/content");
      reply.call_id += text_at(chunk, "/choices/0/delta/tool_calls/0/id");
      reply.tool += text_at(chunk, "/choices/0/delta/tool_calls/0/function/name");
      reply.arguments += text_at(chunk, "/choices/0/delta/tool_calls/0/function/arguments");
      start = end;
    }
    return reply;
  }

 private:
  static std::size_t append_to_stream(char* bytes, std::size_t /*one*/, std::size_t size, void* stream) {
    static_cast<std::string*>(stream)->append(bytes, size);
    return size;
  }

  CURL* const http_ = curl_easy_init();
  simdjson::dom::parser parser_;
  std::string stream_;
};

}  // namespace

int main(int argc, char** argv) {
  require(argc > 2, "run without URL and PROMPT");
  const int session = creat(("session-" + std::to_string(getpid())).c_str(), 0600);
  std::string messages = R"({"role":"system","content":)" + json_string(std::string(kSystemPromptBytes, ' ')) + '}';
  const auto add = [&](const std::string& role, const std::string& fields) {
    const std::string line = R"({"role":")" + role + "\"," + fields + "}\n";
    require(write(session, line.data(), line.size()) > 0, "write the session");
    messages.append(",").append(line);
  };

  Model model(argv[1]);
  simdjson::dom::parser parser;
  for (const char* prompt : std::span(argv, argc).subspan(2)) {
    add("user", R"("content":)" + json_string(prompt));
    Reply reply;
    while (!(reply = model.ask(messages)).tool.empty()) {
      const std::string id = json_string(reply.call_id);
      add("assistant", R"("tool_calls":[{"id":)" + id + R"(,"function":{"name":)" + json_string(reply.tool) +
                           R"(,"arguments":)" + json_string(reply.arguments) + "}}]");
      add("tool", R"("tool_call_id":)" + id + R"(,"content":)" +
                      json_string(run_tool(reply.tool, parser.parse(reply.arguments))));
    }
    add("assistant", R"("content":)" + json_string(reply.text));
    require(fdatasync(session) == 0 && fsync(open(".", O_RDONLY)) == 0, "sync the session");
    std::puts(reply.text.c_str());
  }
}
