# Linked to no allocator: compare.py preloads each in turn.
add_executable(malloc_bench malloc_bench.cpp)
target_link_libraries(malloc_bench PRIVATE benchmark::benchmark_main)
add_dependencies(malloc_bench stockade_malloc)
