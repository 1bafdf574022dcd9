cmake_minimum_required(VERSION 3.25)
project(stockade VERSION 0.1.0 LANGUAGES C CXX)

option(STOCKADE_SANITIZE "Build with ASan and UBSan, and build the fuzz targets" OFF)
option(STOCKADE_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})

include(cmake/Toolchain.cmake)
include(cmake/Targets.cmake)

# Each layer uses only those before it.
set(layers base accounting allocator limits calls interp sandbox cli)
if(STOCKADE_TESTS)
  enable_testing()
  list(APPEND layers examples tests bench)
endif()
foreach(layer IN LISTS layers)
  if(EXISTS ${PROJECT_SOURCE_DIR}/${layer}/CMakeLists.txt)
    add_subdirectory(${layer})
  endif()
endforeach()
include(cmake/Install.cmake)
