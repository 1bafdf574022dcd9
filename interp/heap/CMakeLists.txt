stockade_library(heap FOLDERS . USES stockade::allocator)
