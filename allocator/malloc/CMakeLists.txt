# The drop-in goes into other people's processes, so it compiles its own copy of the slab code:
# always optimised, and never with a sanitizer.
file(GLOB sources CONFIGURE_DEPENDS *.cpp ../pages/*.cpp ../slabs/*.cpp ../blocks/*.cpp
     ${PROJECT_SOURCE_DIR}/accounting/*.cpp)
add_library(stockade_malloc SHARED ${sources})
set_target_properties(stockade_malloc PROPERTIES OUTPUT_NAME stockade-malloc)
target_compile_options(stockade_malloc PRIVATE -O2 -fno-sanitize=all -fno-plt)
# jemalloc's archive defines malloc too; ours comes first.
target_link_options(stockade_malloc PRIVATE -fno-sanitize=all
                    LINKER:--allow-multiple-definition,-z,now,-z,nodelete
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_libraries(stockade_malloc PRIVATE stockade::base stockade_unwind jemalloc_pic)
