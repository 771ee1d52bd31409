#include "support/secrets.hpp"

#include <algorithm>
#include <map>

#include "support/catch.hpp"
#include "support/error.hpp"

namespace sleeptime {
namespace {

struct ShapeExamples {
  Strings secret;    ///< What must be redacted stands between « and ». `§` stands for 40 random letters and digits.
  Strings harmless;  ///< No shape may match these.
};

const std::map<std::string, ShapeExamples>& shape_examples() {
  static const std::map<std::string, ShapeExamples> examples{
      {"private key",
       {{"a «-----BEGIN RSA PRIVATE KEY-----\n§\n§\nQw==\n-----END RSA PRIVATE KEY-----» b",
         ("«-----BEGIN RSA PRIVATE KEY-----\r\nProc-Type: 4,ENCRYPTED\r\nDEK-Info: AES-128-CBC,0A\r\n\r\n§\r\n-----END "
          "RSA PRIVATE KEY-----»"),
         R"({"pem": "«-----BEGIN PRIVATE KEY-----\n§\nQw==\n-----END PRIVATE KEY-----»\n"})",
         "«-----BEGIN EC PRIVATE KEY----- § § Qw== -----END EC PRIVATE KEY-----» on one line",
         "> «-----BEGIN PGP PRIVATE KEY BLOCK-----\n>\n> §\n> =Ab1c\n> -----END PGP PRIVATE KEY BLOCK-----»",
         "1\t«-----BEGIN PRIVATE KEY-----\n2\t§\n3\t§\n4\t-----END PRIVATE KEY-----»",
         "«-----BEGIN OPENSSH PRIVATE KEY-----\n§\nb3Blbn»\n\nIt is cut off. From now on, use pnpm."},
        {"It starts with -----BEGIN OPENSSH PRIVATE KEY----- so it is new. Use pnpm.",
         "From -----BEGIN PRIVATE KEY----- to -----END PRIVATE KEY----- is the key.",
         "It starts with\n-----BEGIN PRIVATE KEY-----\nand so on, until\n-----END PRIVATE KEY-----",
         "-----BEGIN PRIVATE KEY-----\nThanks", "-----BEGIN CERTIFICATE-----\n§\n-----END CERTIFICATE-----"}}},
      {"PuTTY key", {{"Private-Lines: 2\n«§\nQw==»\nPrivate-MAC: ab"}, {"Private-Lines: 14 is the count"}}},
      {"vendor's token",
       {{"密钥«ghp_§».", "«sk-ant-api03-§_-x», then", R"(a\n«xoxb-1234567890-§»)", "«AKIAQ2W3E4R5T6Y7U8I9»",
         "(«eyJ§.eyJ§.§»)", "bot «123456789:AA§»"},
        {"sk-learn-is-not-a-key-at-all", "task-§", "npm_config_registry_for_the_whole_company", "ghp_ begins a token",
         "hf_hub_download_with_retries_and_backoff"}}},
      {"webhook",
       {{"https://hooks.slack.com/services/«T01/B02/§» now"},
        {"https://hooks.slack.com/services/YOUR/WEBHOOK/GOES/HERE"}}},
      {"password in a URL",
       {{"postgres://me:«p@ss»@db/x?to=a@b", "redis://:«s3/cr#t.»@cache:6379",
         "amqp://me@corp.example:«swordfish»@[::1]"},
        {"https://host:8080/a@b", "postgres://user:password@host", "mysql://app:${DB_PASSWORD}@db",
         "ssh://git@host:22/x", "https://me:<token>@host"}}},
      {"key in a URL",
       {{"https://maps.example/api?key=«§»&q=x", "https://a.example/b?sv=1&sig=«§%3D»",
         "https://«§»@git.example/x.git"},
        {"https://a.example/?key=the-name-of-some-long-setting", "https://deploy@git.example/x.git"}}},
      {"authorization",
       {{"Authorization: Basic «dXNlcjpwYXNzd29yZA==»", "curl -H 'authorization: bearer «9f8e7d6c5b4a3928»' x",
         R"({"Authorization": "Token «§»"})", "Authorization: «§»", "send Bearer «§»."},
        {"Authorization: Bearer $TOKEN", "Use bearer authentication everywhere",
         "Authorization: role-based-access-control", "Authorization: Bearer YOUR_ACCESS_TOKEN"}}},
      {"cookie", {{"Cookie: «theme=dark; sid=§» sent"}, {"Cookie: theme=dark; lang=en", "cookie = request.cookies"}}},
      {"quoted password",
       {{R"(DB_PASSWORD="«Xk9$vT2q Lm8.»")", "'password' => '«correct horse battery»',",
         R"({\"password\":\"«sword;fish»\"})", R"(password: str = "«a\"b(c»")", "PGPASSWORD='«aB3xyz(Qw7e)Rt9u»' psql",
         "password = “«swordfish»”", "my passphrase is \"«correct horse»\"", "password <- '«swordfish»'"},
        {R"("password": "Enter your password")", R"(input("Password: "); print("done"))",
         R"(password: "{{ vault_db }}")", R"("password": "string")", R"(password="")", R"("password": "请输入密码")",
         R"(url = "password="+secret+"&x")", R"(password = "********")", R"(password_hash = "bcrypt")"}}},
      {"password in the environment",
       {{"DB_PASSWORD=«swordfish» make", "JWT_SECRET=«keyboardcat»", R"({"command":"DB_PASS=«q8Zr»","x":1})",
         "MYSQL_PWD=«a&b;c!»"},
        {"DB_PASSWORD=$DB_PASSWORD", "DB_PASSWORD=<your password>", "DB_PASSWORD=changeme", "PWD=/home/me/app",
         "BYPASS=everything", "DB_PASSWORD=/run/secrets/db", "Set DB_PASSWORD= in the file",
         "DB_PASSWORD=$(pass show db)", "SECRET_KEY=os.environ['K']"}}},
      {"password on a line of its own",
       {{"db:\n  password: «swordfish»\n  port: 1", "spring.datasource.password=«swordfish»",
         "requirepass «swordfish»\n"},
        {"  password: string\n", "  password: required", "Password: rotated every month",
         "  password: hashedPassword\n"}}},
      {"named password",
       {{"password: «Tr0ub4.dor-Zq81x»", "password          = «Jd83kLq92mzz»", "(password: «hunter22»).",
         "**Password:** «P@ssw0rd!»", "Server=db;Pwd=«a1!b2?c3»;User Id=sa", "密码：«hunter22»，别忘了",
         "DB_PASSWORD_PROD: «$ecret123»", "?password=«abc123»&user=me", "Passwort: «5€uro!x»", "пароль: «hunter22»"},
        {"Password hashing: argon2id, set as password_hasher=argon2id in the config.",
         "passwords are hashed with argon2id", "password: argon2id", "password = read_password()",
         "password = config.db2.password", "password: Option<String>,", "password = bcrypt.hash(raw, 12)",
         "password_min_length = 123456", "password: 12-character minimum", "--- PASS: TestLogin2 (0.01s)",
         "password = args[1]", "Password::new(input)", "password = sha256(salt + raw)"}}},
      {"named key",
       {{"aws_secret_access_key = «/Jalr/K7MDENG/bPxRfiCY+FAKE12»", "PRIVATE_KEY=«0x4c0883a69102937d62»",
         R"("apiKey": "«§»")", "x-api-key: «550e8400-e29b-41d4-a716-446655440000»",
         "client_secret=«abc8Q~d.e_F-9gH»&scope=x", "API key: «§»", "//registry.example/:_authToken=«§»",
         "SECRET_KEY = '«k(2x#9!m$-v^0q@w)z»'"},
        {"max_tokens: 16384", "token: $GITHUB_TOKEN", "secret: my-app-tls-2024", "token = base64EncodedValue",
         "tokenizer: cl100k_base_v2x", "api_key = os.getenv('OPENAI_API_KEY')", "private_key: ~/.ssh/id_ed25519",
         "apiKey: YOUR_API_KEY_HERE", "token = lexer.next_token()", "secret: k8s-prod-credentials",
         "token: ${{ secrets.NPM_TOKEN }}", "author: 9f8e7d6c5b4a3928", "eos_token = '<|im_end|>'"}}},
      {"key in the environment",
       {{"STRIPE_KEY=«§»", "TOKEN_FOR_CI: «§»"},
        {"GPG_KEY=§", "SECRET_ID=§", "SORT_KEY=created_at", "STORAGE_KEY = 'settings-of-the-current-user'"}}},
      {"element",
       {{"<password>«Pq91.mZx»</password>", "<ApiKey>\n  «§»\n</ApiKey>"},
        {"<password>${env.PASSWORD}</password>", "use <password> or </x>"}}},
      {"name and value",
       {{"- name: DB_PASSWORD\n  value: «hunter22»", R"(<add key="ApiKey" value="«§»"/>)",
         "define('DB_PASSWORD', '«Hunter22»');", "ENV DB_PASSWORD «hunter22»",
         "aws configure set aws_secret_access_key «§»"},
        {"- name: DB_PASSWORD\n  valueFrom: x", R"(["DB_PASSWORD", "S3_BUCKET"])",
         "set DB_PASSWORD before you start"}}},
      {"password option",
       {{"mysql --password «Hq72kdLm29x» db", "mysql -u root -p«Hq72!kd» db", "sshpass -p '«Hq72 kdLm»' ssh x",
         "redis-cli -h x -a «hunter22»", "curl -s -u me:«hunter22» https://x", "docker login -u me -p «hunter22»"},
        {"use --password instead", "mysql -u root -p shop2024", "docker login --password-stdin < file2",
         "curl -u me:$TOKEN x", "mkdir -p build2024"}}},
      {"piped password",
       {{"echo '«sword fish»' | sudo -S ls", "echo root:«swordfish» | chpasswd",
         "echo «hunter22» | docker login --password-stdin"},
        {"echo $PW | sudo -S ls", "echo hunter22 | sudo tee x"}}},
      {"key option",
       {{"deploy --api-key «§» now", "gh --token «§»"}, {"pass --token whenever-it-asks", "--max-tokens 1234567890"}}},
      {"SQL or netrc",
       {{"CREATE USER me IDENTIFIED BY '«sword fish»';", "ALTER ROLE me WITH PASSWORD '«swordfish»';",
         "machine git.example login me password «swordfish»"},
        {"Users are identified by their address", "log in with password authentication"}}},
      {"password in a sentence",
       {{"My password is «hunter22».", "the password for the staging db is «Xk9$vT2q», thanks",
         "数据库密码是«hunter22»，记住", "I changed the db password to «hunter22»"},
        {"The password is stored in 1Password.", "the password is base64-encoded", "The password is wrong!",
         "密码是用argon2id哈希的", "the password is `DB_PASSWORD` in .env", "The password is PBKDF2-HMAC-SHA256 hashed",
         "Send the password to user123"}}},
      {"password beside its name",
       {{"use the password «Hu7!kq9x» to log in", "| password | «Hu7!kq9x» |", "Password:\n«Hu7!kq9x»",
         "user: me pw: «Hu7!kq9x»", "db.setPassword('«Hu7!kq9x»')", "auth=('me', '«Hu7!kq9x»')"},
        {"Use password hashing (argon2id)", "the password argon2id-hash", "First pass: v2.31.0-rc1",
         "password:\n  min_length: 12", "the password (sha256) column", "password cost=12,rounds=3"}}},
      {"key beside its name",
       {{"Use token «§» for it", "here's my api key «§»"},
        {"the token refresh-interval-in-seconds", "secret projects/shop/secrets/db-v2"}}},
      {"key in a sentence",
       {{"my API key is «§».", "my key is «§»", "令牌是«§»"},
        {"The token is refreshed-every-fifteen-minutes", "the cache key is §"}}},
  };
  return examples;
}

std::string with_random_text(std::string_view example) {
  return replace_all(example, "§", "a1B2c3D4e5f6G7h8i9J0k1L2m3N4o5P6q7R8s9T0");
}

std::string as_pasted(std::string_view example) {
  return with_random_text(replace_all(replace_all(example, "«", ""), "»", ""));
}

std::string as_redacted(const std::string& example) {
  return example.substr(0, example.find("«")) + "[redacted]" +
         example.substr(example.find("»") + std::string_view("»").size());
}

TEST_CASE("each shape of secret is redacted whole, and its look-alikes are left alone") {
  CHECK(secret_shapes().size() == shape_examples().size());
  for (const std::string& shape : secret_shapes()) {
    const ShapeExamples& examples = shape_examples().at(shape);
    for (const std::string& example : examples.secret) {
      CAPTURE(example);
      CHECK(std::ranges::count(secret_shapes_in(as_pasted(example)), shape) == 1);
      CHECK(redact_secrets(as_pasted(example)) == as_redacted(example));
      CHECK_FALSE(has_secret(as_redacted(example)));
    }
    for (const std::string& example : examples.harmless) {
      CAPTURE(example);
      CHECK(secret_shapes_in(with_random_text(example)).empty());
    }
  }
}

TEST_CASE("a secret is also found in the JSON of a tool call") {
  for (const auto& [shape, examples] : shape_examples()) {
    for (const std::string& example : examples.secret) {
      if (contains(example, "\\")) continue;  // It is JSON already.
      CHECK(redact_secrets(Json(as_pasted(example) + '\n').text()) == Json(as_redacted(example) + '\n').text());
    }
  }
}

TEST_CASE("long texts that repeat the beginning of a secret are searched to their end") {
  const std::string beginning =
      GENERATE("password=", "password=\"", "://a:", "-----BEGIN PRIVATE KEY-----\n", "sk-", "mysql ", "token: a.", "A");
  std::string text;
  while (text.size() < 300'000) text += beginning;
  CHECK(redact_secrets(text + " \n\nand then DB_PASSWORD=hunter22").ends_with("and then DB_PASSWORD=[redacted]"));
}

}  // namespace
}  // namespace sleeptime
