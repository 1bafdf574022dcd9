add_executable(calls_bench calls_bench.cpp)
target_link_libraries(calls_bench PRIVATE benchmark::benchmark_main stockade::interp stockade::sandbox)
target_compile_definitions(calls_bench PRIVATE WORKER="$<TARGET_FILE:stockade-python>")
add_dependencies(calls_bench stockade-python)
