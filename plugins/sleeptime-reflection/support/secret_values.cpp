#include "support/secret_values.hpp"

#include "support/pattern.hpp"

namespace sleeptime {
namespace {

constexpr std::size_t kLeastLiteralBytes = 4;
constexpr std::size_t kLeastPasswordBytes = 6;
constexpr std::size_t kLeastKeyBytes = 10;

bool is_reference(std::string_view value) {
  static const Pattern pattern(R"re(^(?:
      \$ (?: [{(] | env: | (?: [A-Za-z_]+ | [A-Z][A-Z\d_]* ) (?: $ | -> | [\[/{] ) )   # A variable of a shell or of PHP.
    | \{\{ | [\#]?\{ [\w.\[\]'"()!]* \} $ | <% | % (?: s\b | \( | \w+% $ ) | \+.*\+ $    # A template, or a concatenation.
    | (?: op | vault | env | file | https? | arn ) : | ! (?i: vault | secret | ref )    # Where it is kept.
    | (?: ~ | \.\.? | /[a-z]{3,12} | /Users ) / | [A-Za-z]:\\                           # A path.
  ))re");
  return pattern.is_in(value);
}

bool is_placeholder(std::string_view value) {
  static const Pattern pattern(R"re((?i)^(?:
      [<\[] [a-z\ _|-]* [>\]]? | [-*x._\#\x80-\xFF]+                                    # A blank to fill in, or a label.
    | (?= .*? (?<![a-z]) (?: your | pass(?:wor[dt]|wd|phrase)? | example | placeholder | redacted | here ) (?![a-z]) )
      [a-z\ _.:,?-]+
    | change[_-]?me | secret | token | todo | true | false | null | none | undefined | empty | unset | auto | prompt
    | required | optional | hidden | masked | disabled | enabled | unchanged | unknown | hashed | encrypted | missing
    | invalid | incorrect | expired | string | text | varchar | bytes | boolean | secretstr | include | same-origin
  )$)re");
  return pattern.is_in(value);
}

bool is_technical_term(std::string_view value) {
  static const Pattern pattern(R"re((?i)^(?:
      argon2 (?: id | i | d )? | [bs]crypt | yescrypt | pbkdf2 | (?: scram- | hmac- )? sha[-_]?\d{1,3} | md5 | base\d\d
    | aes-?\d{3} | rsa-?\d{4} | ed25519 | [ehr]s\d{3} | utf-?\d\d? | oauth2 | x\.?509 | 1password | [2m]fa | k8s
    | \d{1,4} [-+]? (?: bit | byte | char | character | digit | day ) s?
  ) (?: [-_/+] (?: sha\d+ | [a-z]+ ) )*+ $)re");
  return pattern.is_in(value);
}

/// Such as `config.db.password`, `read_password()` or `Option<String>`.
bool is_expression(std::string_view value) {
  static const Pattern pattern(R"re(
    (?(DEFINE) (?<name> [A-Za-z_] (?: [A-Za-z_] | \d{1,5}+ (?= [A-Za-z][a-z]\d*[a-z\d] | [\W_] | $ ) )*+ ) )
    ^ [&*!@(:]? (?&name) (?:
        (?: (?: \??\. | -> | :: ) (?&name) )++ (?: !? $ | [(\[<] )
      | !? [(\[<] (?: .* [)\]>(\[,?] $ | [^)\]>]* $ | [^)]* \) \. )
    ))re");
  return pattern.is_in(value);
}

}  // namespace

bool looks_random(std::string_view value) {
  static const Pattern words(R"re(^(?:
      [a-z] \d\d? [a-z] (?! [A-Za-z\d] )                                 # k8s, e2e
    | [A-Z]? [a-z\x80-\xFF]{2,18}+ (?! [a-z\x80-\xFF] )
    | [A-Z]{2,5} (?= [A-Z][a-z]{2} )
    | (?: [A-Z]{1,15}+ | [a-z] ) (?! [A-Za-z] )
    | \d{1,4}+ (?= [A-Z][a-z]{3} | [^A-Za-z\d] | $ )
    | [-_./\\\ :~'*()?] | !$
  )++$)re");
  return !words.is_in(value);
}

bool is_literal(std::string_view value) {
  return value.size() >= kLeastLiteralBytes && !is_reference(value) && !is_placeholder(value) &&
         !is_technical_term(value);
}

bool is_literal_word(std::string_view value) { return is_literal(value) && !is_expression(value); }

bool is_password(std::string_view value) {
  const bool has_digit = value.find_first_of("0123456789") != std::string_view::npos;
  return value.size() >= kLeastPasswordBytes && (has_digit || looks_random(value)) && is_literal_word(value);
}

bool is_key(std::string_view value) {
  return value.size() >= kLeastKeyBytes && looks_random(value) && is_literal_word(value);
}

}  // namespace sleeptime
