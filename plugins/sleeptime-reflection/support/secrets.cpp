// A shape is a place where secrets stand, as a pattern whose group 1 is the value there, and a test of that value
// (support/secret_values.hpp). Each shape searches the text on its own, and what any of them finds is redacted.
//
// The text may be JSON, as a tool call's arguments are. So a quote may come escaped, and a line break as `\n`.
#include "support/secrets.hpp"

#include <algorithm>
#include <iterator>
#include <vector>

#include "support/pattern.hpp"
#include "support/secret_values.hpp"

namespace sleeptime {
namespace {

constexpr std::string_view kRedacted = "[redacted]";

/// The parts that the patterns of shapes name in angle brackets. A part may use those after it.
constexpr std::pair<std::string_view, std::string_view> kPatternParts[] = {
    {"<VALUE>", R"re((?| <QUOTED> | <WORD> ))re"},
    // A quote that a blank or a bracket follows ends a string, as in `input("Password: ")`.
    {"<QUOTED>", R"re((?! <QUOTE> (?: \s | \\n | [),;]++ (?: [\s.] | \\n | <QUOTE> | $ ) ) )
        (?| \\" ( (?: (?! \\" ) . )++ ) \\" | " ( (?: [^"\\\n] | \\. )++ ) " | ' ( [^'\n]++ ) ' | ` ( [^`\n]++ ) `
          | “ ( .{1,200}? ) ” ))re"},
    // It ends at a blank, at Chinese, at a closing quote or tag, and at the next field of a query or connection string.
    {"<WORD>", R"re((?: <QUOTE> (?= [\w$/] ) )?+ ( (?! <QUOTE> ) (?:
        (?! \\[nrt] | <QUOTE> (?! \w ) | </ | [&;,] [A-Za-z_]{2,30}+ (?: \ (?i:id|source|catalog) )? = )
        (?: [^\s\xE2-\xF4] | € ) )++ ))re"},
    {"<IS>", R"re((?: <QUOTE> \]? | \*\* )? [\ \t]*+
        (?: : [\ \t]*+ [A-Za-z&]{1,12}+ [\ \t]++ = | => | [:?]= | ={1,3}+ | :(?!:) | <-(?=\ ) | ： ) (?: \*\* (?=\ ) )? [\ \t]*+)re"},
    {"<PASSWORD IS>", R"re((?: <PASSWORD> (?: (?: \ (?: for | of | to | on ) (?: \ [^\s,;]{1,40}+ ){1,3}? )?
                                           (?: \ (?: is | was | ist | es | est ) | 's ) (?: \ now )? :? \ ++
                                         | \ ?+ (?: 是 | 为 | 改成 | 改为 ) (?: : | ： )? \ *+ )
        | (?i: changed? | set | updated? ) (?: \ \w{1,20}+ ){0,3}? \ <PASSWORD> \ to \ ++ ))re"},
    {"<PASSWORD>", R"re((?: (?i: pass (?: word | wd | phrase | code ) ) | (?<= [A-Za-z][_.-] ) (?i: pass | pwd? )
        | (?<= [a-z] ) (?: Pass | Pwd ) | (?<= PG | DB ) PASS | (?<= ; ) (?i: pwd ) | (?<= store | key ) pass
        | (?i: passwort | contraseña | mot\ de\ passe ) | (?: П | п ) ароль | 密码 | 口令 | パスワード ) <STAGE>)re"},
    {"<KEY>", R"re((?: (?i: secret (?: _key_base )? | token | credentials? | (?<![a-z]) (?: auth | pass | pwd | psk )
        | (?: api | access | secret | private | priv | signing | encryption | master | account | license | client | app
            | auth | session | subscription | service | admin | deploy | shared ) [\ _.-]? key (?: -data )? )
        | 密钥 | 秘钥 | 令牌 ) <STAGE>)re"},
    {"<STAGE>",
     R"re((?i: [_-]? \d | [_-] (?: prod | production | dev | staging | test | live | old | new | admin | root ) )?)re"},
    {"<START>", R"re((?: (?<! [A-Za-z\d] ) | (?<= \\[nrt] ) ))re"},
    {"<LINE END>", R"re((?= [\ \t]*+ (?: [\r\n] | \\+[rn] | \z ) ))re"},
    // What may lie between the lines of a key that was quoted, indented, numbered or put into a program.
    {"<GAP>", R"re((?: \\++[nrt] | \d{1,6}+ (?= [\t:|] | \\t ) | [\s"'`,;\#>|:*+\\-] )*+)re"},
    {"<QUOTE>", R"re((?: \\{0,3}+ ["'`] ))re"},
};

using Ranges = std::vector<Pattern::Range>;

struct ShapePattern {
  Pattern pattern;
  bool is_near_name;  ///< It can only begin within `near_names` of a text.
};

ShapePattern shape_pattern(std::string expression) {
  const bool is_near_name = contains(expression, "<PASSWORD") || contains(expression, "<KEY>");
  for (const auto& [name, part] : kPatternParts) expression = replace_all(expression, name, part);
  return {Pattern(expression), is_near_name};
}

/// The stretches that lead up to a word of <PASSWORD> or <KEY>. Trying those parts at every byte is many times slower.
Ranges near_names(std::string_view text) {
  static const Pattern word(
      "(?i) pass | pw | secret | token | credential | auth | psk | key | contrase | ароль | 密 | 秘钥 | 口令 | 令牌 | "
      "パス");
  constexpr std::size_t kLongestLead = 96;
  Ranges stretches;
  for (auto found = word.find(text, {0, text.size()}); found; found = word.find(text, {found->end, text.size()})) {
    const std::size_t start = found->start - std::min(found->start, kLongestLead);
    if (stretches.empty() || stretches.back().end < start) stretches.push_back({start, start});
    stretches.back().end = found->start;
  }
  return stretches;
}

bool has_key_material(std::string_view block) {
  static const Pattern material(R"re([A-Za-z\d+/]{32} | [\r\n] .* \n -----END)re");
  return material.is_in(block);
}

/// A prefix such as `sk-` or `npm_` also begins names.
bool has_random_tail(std::string_view token) { return looks_random(token.substr(4)); }

bool has_session_cookie(std::string_view cookies) {
  const Strings pairs = words_of(cookies);
  return std::ranges::any_of(pairs, [](const std::string& pair) { return is_key(pair.substr(pair.find('=') + 1)); });
}

bool is_long_key(std::string_view value) { return value.size() >= 20 && is_key(value); }

/// For where any other word of a sentence could stand.
bool is_unlike_any_word(std::string_view value) {
  static const Pattern mixed(R"re(^ (?= .* \d ) (?= .* [A-Za-z] ) [A-Za-z\d] [^=(]{7})re");
  return mixed.is_in(value) && looks_random(value) && is_literal_word(value);
}

struct SecretShape {
  const char* name;
  ShapePattern place;
  bool (*is_secret)(std::string_view value);
};

const std::vector<SecretShape>& all_secret_shapes() {
  static const std::vector<SecretShape> shapes{
      {"private key", shape_pattern(R"re(
         ( -----BEGIN\ [A-Z\d\ ]{0,30} PRIVATE\ KEY (?: \ BLOCK )? -----
           (?: <GAP> (?: (?: Proc-Type | DEK-Info | Version | Comment ) : [^\r\n\\]{0,100}+
                       | [A-Za-z\d+/=]{32,}+
                       | [A-Za-z\d+/=]++ (?: <LINE END> | (?= (?: \ ++ = \S{4} )? \ *+ -----END ) ) ) )++
           (?: <GAP> END\ [A-Z\d\ ]{0,30} PRIVATE\ KEY (?: \ BLOCK )? ----- )? ))re"),
       has_key_material},
      {"PuTTY key", shape_pattern(R"re(Private-Lines: \ \d++ <GAP> ( (?: <GAP> [A-Za-z\d+/=]++ <LINE END> )++ ))re"),
       has_key_material},
      {"vendor's token", shape_pattern(R"re(<START> (
           (?: gh[pousr]_ | github_pat_ | hf_ | npm_ | gsk_ | xai- | r8_ | pplx- | nvapi- | dop_v1_ | lin_api_ | ntn_
             | sbp_ | AIza | ya29\. | SG\. | pypi- | eyJ | ATATT | AGE-SECRET-KEY- ) [\w.=-]{29,} [\w=]
         | (?: sk- | gl(?:pat|rt|dt)- | dckr_pat_ | shp(?:at|ss)_ | whsec_ | GOCSPX- | hv[sb]\. | tskey- | sntry[su]_ )
           [\w.-]{19,} [\w-]
         | (?: [sr]k_(?:live|test)_ | xox[abeprs]- | xapp- ) [\w-]{10,}+
         | (?: AKIA | ASIA | LTAI ) [A-Za-z\d]{16,}+
         | \d{8,10}+ :AA [\w-]{30,}+ ))re"),
       has_random_tail},
      {"webhook", shape_pattern(R"re(
         (?: hooks\.slack\.com/(?:services|workflows) | discord(?:app)?\.com/api/webhooks | /bot/v2/hook ) / ( [\w/-]++ ))re"),
       is_long_key},
      {"password in a URL", shape_pattern(R"re(
         :// [^\s/:"'`]{0,100}+ : (?| ( [^\s/"`]{1,200} ) | (?! \d{1,5} [/?\#,] ) ( [^\s"`@]{1,200}+ ) ) @ [\w\[$<{])re"),
       is_literal},
      {"key in a URL", shape_pattern(R"re((?| [?&] (?i: key | sig | (?: x-amz- )? signature ) = ( [\w%.~+/=-]++ )
                                             | https?:// ( [\w-]++ ) @ ))re"),
       is_long_key},
      {"authorization", shape_pattern(R"re(
         (?: (?i: authorization <IS> <QUOTE>? (?: (?: basic | bearer | token | api-?key | bot ) \ ++ )? | bearer \ ++ ) )
         ( [\w.~+/=:|-]++ ))re"),
       is_key},
      {"cookie",
       shape_pattern(
           R"re((?i: cookie ) <IS> <QUOTE>? ( [\w.-]++ = [^\s"'\\;]++ (?: ;\ ? [\w.-]++ = [^\s"'\\;]*+ )*+ ))re"),
       has_session_cookie},
      {"quoted password", shape_pattern("(?: <PASSWORD> <IS> | <PASSWORD IS> (?! ` ) ) <QUOTED>"), is_literal},
      {"password in the environment", shape_pattern(R"re(
         (?: (?= [A-Z\d_]{2} ) <PASSWORD> | SECRET (?: _KEY )? ) = <VALUE>)re"),
       is_literal_word},
      {"password on a line of its own", shape_pattern(R"re(
         (?: (?<! [^\n"] ) | (?<= \\n ) ) [\ \t]{0,40}+ [\w.]{0,40}?
         (?: <PASSWORD> (?: :\ ++ | = ) | (?: requirepass | masterauth ) \ ++ ) ( [A-Za-z][a-z]{5,}+ ) <LINE END>)re"),
       is_literal_word},
      {"named password", shape_pattern("<PASSWORD> <IS> <VALUE>"), is_password},
      {"named key", shape_pattern("<KEY> <IS> <VALUE>"), is_key},
      {"key in the environment", shape_pattern(R"re(
         (?: (?<! PUBLIC | PUB | GPG | CACHE | SORT | PARTITION | IDEMPOTENCY ) _ (?: KEY | SALT | PAT )
           | (?: SECRET | TOKEN | PASSWORD ) _ (?! ID | NAME | ARN | HASH | FILE | PATH | UR[IL] ) [A-Z_]{1,30}+ ) <IS> <VALUE>)re"),
       is_long_key},
      {"element",
       shape_pattern(R"re((?: <PASSWORD> | <KEY> ) > (?: \s | \\n )*+ ( [^<>\s\\]++ ) (?: \s | \\n )*+ </)re"),
       is_literal},
      {"name and value", shape_pattern(R"re(
         (?: (?: <PASSWORD> | <KEY> ) <QUOTE>? ,? (?: \s | \\n )++ <QUOTE>? value <IS>
           | (?= [A-Z]{2} ) (?: <PASSWORD> | <KEY> ) <QUOTE> , \ *+ (?= <QUOTE> [^A-Z] | <QUOTE> [A-Z\d_]*+ [^"'\\] )
           | (?: ENV | setx? | set\ -g?x | configure\ set ) \ [\w.]{0,40}? (?: <PASSWORD> | <KEY> ) \ ++ ) <VALUE>)re"),
       is_password},
      {"password option", shape_pattern(R"re(
         (?: -- [a-z-]{0,30}? pass (?: word | wd | phrase )? (?: = | \ ++ (?!-) )
           | (?: mysql (?: dump | admin )? | mariadb ) \ .{0,200}? (?<=\ ) -p
           | (?: sshpass | docker\ login | mongosh ) (?= \ ) .{0,200}? \ -p \ *+
           | redis-cli (?= \ ) .{0,200}? \ -a \ ++
           | curl (?= \ ) .{0,200}? \ (?: -u \ *+ | --user [\ =] ) <QUOTE>? [^\s:]{0,100}+ : ) <VALUE>)re"),
       is_password},
      {"piped password", shape_pattern(R"re(
         echo \ (?: [\w.-]{1,32}+ : (?= [^|\n]{1,200}+ \| \ *+ (?: sudo \ )? chpasswd ) )? <VALUE> \ *+ \| \ *+
         (?: sudo \ -S | (?: sudo \ )? chpasswd | [^|\n]{0,200}? --password-stdin ))re"),
       is_literal_word},
      {"key option", shape_pattern(R"re(-- [a-z-]{0,30}? <KEY> \ ++ (?!-) <VALUE>)re"), is_key},
      {"SQL or netrc", shape_pattern(R"re(
         (?| (?i: identified \ (?: with \ \w++ \ )? by | (?: with | encrypted | login ) \ password ) \ ++ (?= ' ) <QUOTED>
           | machine \s++ \S{1,200}+ \s++ login \s++ \S{1,200}+ \s++ password \s++ <WORD> ))re"),
       is_literal},
      {"password in a sentence", shape_pattern("<PASSWORD IS> <VALUE>"), is_password},
      {"password beside its name", shape_pattern(R"re(
         (?: <PASSWORD> (?: \ ++ (?: \| \ ++ )? | \( (?= <QUOTE> ) | : (?: \ [|>] -? )? (?: \r?\n | \\n ) \ *+ )
           | <START> [Pp] (?: ass | wd? ) <IS>
           | (?i: auth ) \ ?=? \ ? \( <QUOTE> [^"'\\]{1,100}+ <QUOTE> , \ *+ ) <VALUE>)re"),
       is_unlike_any_word},
      {"key beside its name", shape_pattern(R"re(<KEY> \ ++ (?: \| \ ++ )? (?= <QUOTE>? [\w.+/-]*? \d ) <VALUE>)re"),
       is_long_key},
      {"key in a sentence", shape_pattern(R"re(
         (?: <KEY> | (?<= my\  | My\  ) key )
         (?: (?: \ (?: for | of ) (?: \ [^\s,;]{1,40}+ ){1,3}? )? \ (?: is | was ) :? \ ++ | \ ?+ (?: 是 | 为 ) (?: : | ： )? \ *+ ) <VALUE>)re"),
       is_long_key},
  };
  return shapes;
}

/// A value that nothing encloses may have taken in the end of its sentence, or a bracket around it.
std::size_t end_of_value(std::string_view text, Pattern::Range value) {
  const auto is_one_of = [&](std::size_t at, std::string_view marks) {
    return at < text.size() && contains(marks, text.substr(at, 1));
  };
  if (is_one_of(value.start - 1, "\"'`>:") && is_one_of(value.end, "\"'`<@\\")) return value.end;
  std::ptrdiff_t unopened = 0;
  for (std::size_t at = value.start; at < value.end; ++at) {
    if (is_one_of(at, ")]}")) ++unopened;
    if (is_one_of(at, "([{")) --unopened;
  }
  std::size_t end = value.end;
  for (; end > value.start; --end) {
    if (unopened > 0 && is_one_of(end - 1, ")]}")) {
      --unopened;
    } else if (!is_one_of(end - 1, ".,;")) {
      break;
    }
  }
  return end;
}

Ranges secrets_of_shape(const SecretShape& shape, std::string_view text, const Ranges& names) {
  Ranges secrets;
  std::size_t searched = 0;
  for (const auto& [first, last] : shape.place.is_near_name ? names : Ranges{{0, text.size()}}) {
    for (searched = std::max(searched, first); searched <= last;) {
      const std::optional<Pattern::Range> value = shape.place.pattern.find(text, {searched, last});
      if (!value) break;
      const std::size_t end = end_of_value(text, *value);
      if (shape.is_secret(text.substr(value->start, end - value->start))) secrets.push_back({value->start, end});
      searched = value->end;
    }
  }
  return secrets;
}

}  // namespace

std::string redact_secrets(std::string_view text) {
  if (text.empty()) return {};
  const Ranges names = near_names(text);
  Ranges secrets;
  for (const SecretShape& shape : all_secret_shapes()) {
    std::ranges::copy(secrets_of_shape(shape, text, names), std::back_inserter(secrets));
  }
  std::ranges::sort(secrets, {}, &Pattern::Range::start);
  std::string clean;
  std::size_t done = 0;
  for (const auto& [start, end] : secrets) {
    if (start >= done) clean.append(text.substr(done, start - done)).append(kRedacted);
    done = std::max(done, end);
  }
  return clean.append(text.substr(done));
}

Strings secret_shapes() {
  Strings names;
  for (const SecretShape& shape : all_secret_shapes()) names.emplace_back(shape.name);
  return names;
}

Strings secret_shapes_in(std::string_view text) {
  Strings names;
  for (const SecretShape& shape : all_secret_shapes()) {
    if (!secrets_of_shape(shape, text, near_names(text)).empty()) names.emplace_back(shape.name);
  }
  return names;
}

}  // namespace sleeptime
