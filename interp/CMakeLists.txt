stockade_add_subfolders()

# An object library, because native types and modules register themselves: nothing refers to them.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS objects/*.cpp vm/*.cpp modules/*.cpp embed/*.cpp)
add_library(stockade_runtime OBJECT ${sources})
target_link_libraries(stockade_runtime PUBLIC stockade::base)
target_compile_options(stockade_runtime PRIVATE -Wno-gnu-statement-expression)

find_library(GMP_ARCHIVE libgmp.a REQUIRED)
target_link_libraries(stockade_runtime PUBLIC ${GMP_ARCHIVE})
find_library(UNISTRING_ARCHIVE libunistring.a REQUIRED)
target_link_libraries(stockade_runtime PUBLIC ${UNISTRING_ARCHIVE})
