stockade_fuzzer(allocator USES stockade::allocator)
