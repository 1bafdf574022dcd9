stockade_test(allocator USES stockade::allocator stockade::limits)
