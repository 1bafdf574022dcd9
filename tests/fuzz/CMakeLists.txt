# stockade_fuzzer(NAME USES target...) makes NAME_fuzzer of this folder's NAME_fuzzer.cpp, and a test
# that replays its corpus/ folder. Without the sanitizers it only compiles it, which gives clang-tidy
# its flags.
function(stockade_fuzzer name)
  cmake_parse_arguments(arg "" "" "USES" ${ARGN})
  if(STOCKADE_SANITIZE)
    add_executable(${name}_fuzzer ${name}_fuzzer.cpp)
    target_link_options(${name}_fuzzer PRIVATE -fsanitize=fuzzer)
    add_test(NAME ${name}_corpus COMMAND ${name}_fuzzer -runs=0 ${CMAKE_CURRENT_SOURCE_DIR}/corpus)
  else()
    add_library(${name}_fuzzer OBJECT ${name}_fuzzer.cpp)
  endif()
  target_link_libraries(${name}_fuzzer PRIVATE ${arg_USES})
endfunction()

stockade_add_subfolders()
