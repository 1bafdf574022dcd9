include(${PROJECT_SOURCE_DIR}/cmake/Profile.cmake)
stockade_add_subfolders()

# An object library, because native types and modules register themselves: nothing refers to them.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS objects/*.cpp vm/*.cpp jails/*.cpp modules/*.cpp embed/*.cpp)
add_library(stockade_runtime OBJECT ${sources})
target_link_libraries(stockade_runtime PUBLIC stockade::base)
target_compile_options(stockade_runtime PRIVATE -Wno-gnu-statement-expression)

option(STOCKADE_FUZZ_RUNTIME "Show libFuzzer the runtime's coverage, which slows the tests" OFF)
if(STOCKADE_SANITIZE AND NOT STOCKADE_FUZZ_RUNTIME)
  target_compile_options(stockade_runtime PRIVATE -fno-sanitize=fuzzer-no-link)
  target_compile_options(stockade_heap PRIVATE -fno-sanitize=fuzzer-no-link)
endif()

foreach(name b2 bz2 expat gmp nettle unistring z)
  find_library(${name}_ARCHIVE lib${name}.a REQUIRED)
  target_link_libraries(stockade_runtime PUBLIC ${${name}_ARCHIVE})
endforeach()

stockade_library(host FOLDERS host USES stockade::limits)
target_link_libraries(stockade_runtime PUBLIC stockade::compiler stockade::library stockade::heap
                                              stockade::host stockade::limits stockade::calls)

add_library(stockade_interp INTERFACE)
add_library(stockade::interp ALIAS stockade_interp)
target_link_libraries(stockade_interp INTERFACE $<BUILD_INTERFACE:stockade_runtime>
                      $<BUILD_INTERFACE:$<TARGET_OBJECTS:stockade_runtime>>)
