#pragma once

#include <set>
#include <span>
#include <string_view>

namespace piso {

/// What the text of an error tells, beyond its status.
enum class Cause {
  NoCredit,
  RateLimit,
  Transient,
  BadGeneration,  ///< The model wrote a call that the server could not read.
  Overflow,
  OutputLimit,
  Image,
  Field,  ///< A field of the request, which the text names.
  Thinking,
  Summary,
  Signature,
  WrongFormat,
  ReplySchema,
  ForcedTool,
  Temperature,
};

struct KnownError {
  Cause cause;
  std::string_view pattern;  ///< In lower case, with `*` for any text.
  std::string_view wording;  ///< What a server has really said, in whole or in part.
  std::string_view source;   ///< Which server that was, or where it is recorded.
};

std::span<const KnownError> known_errors();

/// Returns the cause of every known error whose pattern matches.
std::set<Cause> causes_in(std::string_view error);

}  // namespace piso
