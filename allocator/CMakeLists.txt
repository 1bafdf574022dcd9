# libgcc_s must come first, or libunwind takes over C++ exceptions and makes them 40 times slower.
add_library(stockade_unwind INTERFACE)
target_link_libraries(stockade_unwind INTERFACE
                      "-Wl,--push-state,--no-as-needed,-lgcc_s,--pop-state" unwind)

# The static archive starts faster, but its malloc would displace a sanitizer's.
if(STOCKADE_SANITIZE)
  set(jemalloc jemalloc)
else()
  set(jemalloc jemalloc_pic m)
endif()

stockade_library(allocator FOLDERS pages slabs blocks .
                 USES stockade::accounting stockade_unwind ${jemalloc})
stockade_add_subfolders()
