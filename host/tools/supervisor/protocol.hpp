// Between piso and piso-supervise, the program under which its commands run, one after another.
//
// piso sends a Request on the control socket. The supervisor starts the command, adopts every process that it starts,
// and sends its exit code as one byte. When no process is left, it sends kReady and waits for the next request.
// When piso's end of the socket closes, the processes are ended and the supervisor exits. So an abort, an exit and a
// kill -9 of piso are all one case, and none needs piso's help.
#pragma once

#include <cstddef>
#include <cstdint>

namespace piso::supervisor {

inline constexpr int kControlFd = 3;

/// The number of a DescriptorMessage from piso.
enum Request : std::uint64_t {
  kStart,    ///< Its descriptors are the Attachments.
  kRelease,  ///< The call is over. What is still running goes on until the socket closes, or for good if it detached.
};

enum Attachment : std::size_t {
  kDescription,  ///< A file of Fields.
  kOutputWriter,
  kOutputReader,  ///< For the supervisor to drain once piso has stopped reading.
  kScript,        ///< Optional. The command gets it as kScriptFd.
};

inline constexpr int kScriptFd = 5;

/// Each field of the description is one of these letters, a text and a NUL.
enum class Field : char {
  Argument = 'a',  ///< The first is the program, which is looked up in the command's PATH.
  Variable = 'v',  ///< NAME=VALUE. The command gets no others.
  Folder = 'f',
  Writable = 'w',  ///< With this, the command is confined (landlock.hpp).
  Readable = 'r',
};

inline constexpr char kReady = 'r';

}  // namespace piso::supervisor
