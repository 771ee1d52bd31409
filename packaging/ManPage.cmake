# cmake -DPISO=PROGRAM -DVERSION=NUMBER -DOUTPUT=FILE -P ManPage.cmake

set(scratch "${CMAKE_CURRENT_BINARY_DIR}/scratch-agent-dir")
execute_process(COMMAND "${PISO}" --agent-dir "${scratch}" --no-approve --help OUTPUT_VARIABLE HELP COMMAND_ERROR_IS_FATAL ANY)
file(REMOVE_RECURSE "${scratch}")

string(REPLACE "\\" "\\e" HELP "${HELP}")
string(REPLACE "-" "\\-" HELP "${HELP}")
string(REGEX REPLACE "^[^\n]*\n\n" "" HELP "${HELP}")
string(REGEX REPLACE "(^|\n+)([A-Z][^\n:]*):\n" "\n.SS \\2\n" HELP "${HELP}")
string(REGEX REPLACE "\n  +([^ \n]+( [^ \n]+)*)  +" "\n.TP\n.B \\1\n" HELP "${HELP}")
string(REGEX REPLACE "\n  +" "\n.br\n" HELP "${HELP}")
string(STRIP "${HELP}" HELP)
configure_file("${CMAKE_CURRENT_LIST_DIR}/piso.1.in" "${OUTPUT}" @ONLY)
file(TOUCH "${OUTPUT}")
