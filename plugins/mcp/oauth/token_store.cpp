#include "mcp/oauth/token_store.hpp"

#include <cerrno>
#include <ctime>

#include <sys/stat.h>
#include <unistd.h>

#include "mcp/support/bytes.hpp"

namespace mcp {
namespace {

std::int64_t unix_milliseconds() {
  return std::chrono::duration_cast<Millis>(std::chrono::system_clock::now().time_since_epoch()).count();
}

bool is_abandoned(const std::string& lock) {
  constexpr std::time_t kStaleSeconds = 20;
  struct stat status{};
  return stat(lock.c_str(), &status) == 0 && std::time(nullptr) - status.st_mtime > kStaleSeconds;
}

}  // namespace

bool StoredSignIn::expires_soon() const {
  constexpr std::int64_t kMargin = 30'000;
  return expires_at && *expires_at < unix_milliseconds() + kMargin;
}

void StoredSignIn::take_tokens(const Json& answer) {
  constexpr std::int64_t kMaxSeconds = 1'000'000'000;
  tokens = answer;
  expires_at.reset();
  if (const std::int64_t seconds = answer["expires_in"].integer(); seconds > 0) {
    expires_at = unix_milliseconds() + std::min(seconds, kMaxSeconds) * 1000;
  }
}

TokenStore::RefreshLock::RefreshLock(const TokenStore& store)
    : folder_(fmt::format("{}/mcp-auth-refresh-{}.lock", store.context_.info.agent_dir,
                          sha256_hex(store.key_).substr(0, 16))) {
  const auto deadline = Clock::now() + std::chrono::seconds(25);
  while (mkdir(folder_.c_str(), 0777) != 0) {
    if (errno != EEXIST) fail("cannot make {}: {}", folder_, std::generic_category().message(errno));
    if (is_abandoned(folder_) && rmdir(folder_.c_str()) == 0) continue;
    if (Clock::now() > deadline || !store.context_.host.sleep(Millis(50))) fail("another program holds {}", folder_);
  }
}

TokenStore::RefreshLock::~RefreshLock() { rmdir(folder_.c_str()); }

TokenStore::TokenStore(const Context& context, const ServerConfig& config)
    : context_(context),
      url_(config.url),
      file_(context.info.agent_dir + "/mcp-auth.json"),
      key_(fmt::format("mcp__{}|{}", sdk::replace_all(config.name, "-", "_"), config.url)) {}

StoredSignIn TokenStore::read() const {
  const Json json = entry();
  const Json expiry = json["tokensExpireAt"];
  return {json["clientInformation"], json["tokens"],
          expiry.is_number() ? std::optional(expiry.integer()) : std::nullopt,
          json["issuer"].string(json["discovery"]["authorizationServerMetadata"]["issuer"].string())};
}

void TokenStore::write(const StoredSignIn& sign_in) const {
  Json json = entry().with("serverUrl", url_).with("issuer", sign_in.issuer).with("clientInformation", sign_in.client);
  std::vector<Json::Member> members =
      json.with("tokens", sign_in.tokens).with("tokensExpireAt", sign_in.expires_at).members();
  // pi keeps what it has discovered, which may be about an earlier issuer. It discovers again if that is missing.
  std::erase_if(members,
                [](const Json::Member& member) { return member.value.is_null() || member.key == "discovery"; });
  set_entry(Json::object(members));
}

bool TokenStore::remove() const {
  if (entry().is_null()) return false;
  set_entry({});
  return true;
}

void TokenStore::set_entry(const Json& value) const {
  context_.host.set_json_value(file_, {key_}, value, sdk::Host::Readers::Owner);
}

}  // namespace mcp
