# libgcc_s must come first, or libunwind takes over C++ exceptions and makes them 40 times slower.
add_library(stockade_unwind INTERFACE)
# A program that links with -static or -static-libgcc sets its property STOCKADE_IS_STATIC.
set(is_static "$<BOOL:$<TARGET_PROPERTY:STOCKADE_IS_STATIC>>")
set(static_throws "-Wl,-u,_Unwind_RaiseException,-u,_Unwind_Resume,-lgcc_eh")
set(shared_throws "-Wl,--push-state,--no-as-needed,-lgcc_s,--pop-state")
target_link_libraries(stockade_unwind INTERFACE "$<${is_static}:${static_throws}>"
                      "$<$<NOT:${is_static}>:${shared_throws}>" unwind
                      "$<${is_static}:-Wl,--push-state,--as-needed,-llzma,--pop-state>")

# The static archive starts faster, but its malloc would displace a sanitizer's.
if(STOCKADE_SANITIZE)
  set(jemalloc jemalloc)
else()
  set(jemalloc jemalloc_pic m)
endif()

stockade_library(allocator FOLDERS pages slabs blocks .
                 USES stockade::accounting stockade_unwind ${jemalloc})
stockade_add_subfolders()
