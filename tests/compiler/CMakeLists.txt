stockade_test(compiler USES stockade::compiler)

# The system's, rather than a version manager's shim on the PATH.
find_program(CPYTHON python3.11 HINTS /usr/bin REQUIRED)
set(compare ${CPYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/random_programs.py)
add_test(NAME random_programs COMMAND ${compare} 1 1000 $<TARGET_FILE:in_process> 512 600)
# A temporary that is wrongly marked dead shows only when a collection clears it.
add_test(NAME random_programs_collecting
         COMMAND ${compare} 2 50 $<TARGET_FILE:in_process> --stress 512 600)
