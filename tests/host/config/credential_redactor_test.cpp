#include "config/credential_redactor.hpp"

#include "scratch_home.hpp"
#include "support/catch.hpp"

namespace piso {

TEST_CASE_METHOD(ScratchHome, "every credential that piso holds is redacted, and nothing else") {
  set_variable("GROQ_API_KEY", "groq-0123456789");
  set_variable("GATEWAY", "gateway-0123456789");
  user_file("auth.json", R"({"a": {"type": "oauth", "access": "access-0123456789", "refresh": "refresh-0123456789"},
                             "b": {"type": "api_key", "key": "stored-0123456789"},
                             "c": {"type": "api_key", "key": "!touch ran"}})");
  user_file("models.json", R"({"providers": {"x": {"baseUrl": "http://localhost:8080", "apiKey": "sk-no-key-required",
      "headers": {"Authorization": "Bearer $GATEWAY", "X-Title": "a harmless title", "X-Pass": "!pass show x"}},
      "y": {"apiKey": "short"}}})");
  user_file("mcp-auth.json",
            R"({"s": {"access_token": "mcp-0123456789", "token_endpoint": "http://localhost/token"}})");
  user_file("piso/logins/z.json", R"({"refreshToken": "login-0123456789"})");
  user_file("piso/broken.json", "{");
  CredentialRedactor redactor(agent_dir);
  redactor.add("stored-0123456789-and-more");
  redactor.add_header("X-Pass", "printed-0123456789");
  redactor.add_header("X-Title", "a harmless title");

  for (const std::string name : {"groq", "gateway", "access", "refresh", "stored", "mcp", "login", "printed"}) {
    CHECK(redactor.redact("is " + name + "-0123456789.") == "is [redacted].");
  }
  CHECK(redactor.redact("stored-0123456789-and-more") == "[redacted]");
  const std::string harmless = "short sk-no-key-required a harmless title http://localhost/token http://localhost:8080";
  CHECK(redactor.redact(harmless) == harmless);
}

}  // namespace piso
