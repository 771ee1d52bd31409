// Between piso and the program that runs each of its commands:
//
//     piso-supervise [--write DIR [--read PATH]...] -- PROGRAM ARGUMENT...
//
// The supervisor adopts every process that the command starts, and sends the command's exit code, as one byte, on the
// control socket. When piso's end of that socket closes, the processes are ended. So an abort, an exit and a kill -9
// of piso are all one case, and none needs piso's help.
#pragma once

namespace piso::supervisor {

inline constexpr int kControlFd = 3;

/// The reading end of the command's output, for the supervisor to drain once piso has stopped reading.
inline constexpr int kOutputFd = 4;

/// From piso: the call is over. What is still running goes on until the socket closes, or for good if it detached.
inline constexpr char kRelease = 'r';

}  // namespace piso::supervisor
