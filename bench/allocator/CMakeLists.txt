add_executable(allocator_bench allocator_bench.cpp heap_bench.cpp)
target_link_libraries(allocator_bench PRIVATE benchmark::benchmark_main stockade::heap
                      stockade::limits)
