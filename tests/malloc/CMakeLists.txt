# Programs that the tests run under the drop-in. Their calls to malloc must all really happen.
foreach(program probe own_operators)
  add_executable(malloc_${program} ${program}.cpp)
  target_compile_options(malloc_${program} PRIVATE -fno-builtin -fno-sanitize=all)
  target_link_options(malloc_${program} PRIVATE -fno-sanitize=all)
  target_link_libraries(malloc_${program} PRIVATE stockade::base)
endforeach()

stockade_test(malloc USES stockade::accounting)
add_dependencies(malloc_test stockade_malloc malloc_probe malloc_own_operators)
target_compile_definitions(malloc_test PRIVATE
                           MALLOC_LIBRARY="$<TARGET_FILE:stockade_malloc>"
                           PROBE="$<TARGET_FILE:malloc_probe>"
                           OWN_OPERATORS="$<TARGET_FILE:malloc_own_operators>")
