# Fails if an object for ISA defines a weak function under a name that other objects could define too.
# The linker keeps one copy of each, which might then run on a processor without ISA.
cmake_minimum_required(VERSION 3.20)
execute_process(COMMAND ${NM} --defined-only ${OBJECTS}
  OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL " W [^\n]+" weak "${symbols}")
list(FILTER weak EXCLUDE REGEX "${ISA}|__clang_call_terminate")
if(weak)
  message(FATAL_ERROR "Shared with other objects: ${weak}")
endif()
