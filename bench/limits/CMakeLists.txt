add_executable(limits_bench limits_bench.cpp)
target_link_libraries(limits_bench PRIVATE benchmark::benchmark_main stockade::limits)
