add_executable(sandbox_bench sandbox_bench.cpp)
target_link_libraries(sandbox_bench PRIVATE benchmark::benchmark_main stockade::base)
target_compile_definitions(sandbox_bench PRIVATE STOCKADE_COMMAND="$<TARGET_FILE:stockade>")
add_dependencies(sandbox_bench stockade)
