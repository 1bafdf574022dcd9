add_executable(jails_bench jails_bench.cpp)
target_link_libraries(jails_bench PRIVATE benchmark::benchmark_main stockade::interp)
