stockade_test(calls USES stockade::interp stockade::sandbox)
target_compile_definitions(calls_test PRIVATE WORKER="$<TARGET_FILE:stockade-python>")
add_dependencies(calls_test stockade-python)
