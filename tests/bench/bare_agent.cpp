// bare_agent URL TURNS FILE: the floor of the workload "work". It does only what no agent can avoid. Each turn sends
// the conversation and then runs a command, reads the file or saves it durably. It parses nothing, keeps no session and
// cleans up after no command.
#include <array>
#include <cstdio>
#include <cstdlib>
#include <string>

#include <curl/curl.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

namespace {

constexpr std::size_t kSystemPromptBytes = 4000;
constexpr std::size_t kReadBytes = 1400;

void require(bool holds, const char* action) {
  if (holds) return;
  std::fprintf(stderr, "bare_agent: cannot %s\n", action);
  std::exit(1);
}

std::string read_and_close(int fd) {
  require(fd >= 0, "open the file");
  std::string text;
  std::array<char, 1 << 16> buffer;
  for (ssize_t count = 0; (count = read(fd, buffer.data(), buffer.size())) > 0;) text.append(buffer.data(), count);
  close(fd);
  return text;
}

std::string run_command() {
  std::array<int, 2> output{};
  require(pipe2(output.data(), O_CLOEXEC) == 0, "make a pipe");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, output[1], STDOUT_FILENO);
  const char* const arguments[] = {"/bin/bash", "-c", "echo 1", nullptr};
  pid_t shell = 0;
  require(posix_spawn(&shell, arguments[0], &actions, nullptr, const_cast<char**>(arguments), environ) == 0,
          "run bash");
  posix_spawn_file_actions_destroy(&actions);
  close(output[1]);
  std::string text = read_and_close(output[0]);
  waitpid(shell, nullptr, 0);
  return text;
}

void save_again(const char* file) {
  const std::string text = read_and_close(open(file, O_RDONLY));
  const int draft = creat("draft", 0644);
  require(write(draft, text.data(), text.size()) > 0 && fsync(draft) == 0 && rename("draft", file) == 0, "save");
  close(draft);
}

std::size_t append_reply(char* bytes, std::size_t /*one*/, std::size_t size, void* reply) {
  static_cast<std::string*>(reply)->append(bytes, size);
  return size;
}

}  // namespace

int main(int argc, char** argv) {
  require(argc == 4, "run without URL, TURNS and FILE");
  CURL* const http = curl_easy_init();
  std::string conversation(kSystemPromptBytes, ' ');
  std::string reply;
  curl_easy_setopt(http, CURLOPT_URL, argv[1]);
  curl_easy_setopt(http, CURLOPT_FAILONERROR, 1L);
  curl_easy_setopt(http, CURLOPT_WRITEFUNCTION, append_reply);
  curl_easy_setopt(http, CURLOPT_WRITEDATA, &reply);
  for (int turn = 0, turns = std::atoi(argv[2]);; ++turn) {
    reply.clear();
    curl_easy_setopt(http, CURLOPT_POSTFIELDS, conversation.c_str());
    require(curl_easy_perform(http) == CURLE_OK, "ask the model");
    if (turn == turns) return 0;
    conversation += reply.substr(0, reply.find('\n'));
    if (turn % 2 == 0) conversation += run_command();
    if (turn % 4 == 1) conversation += read_and_close(open(argv[3], O_RDONLY)).substr(0, kReadBytes);
    if (turn % 4 == 3) save_again(argv[3]);
  }
}
