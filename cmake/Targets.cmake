# The kinds of target that the project builds. Sources are found by folder.

# stockade_library(NAME FOLDERS dir... [USES target...]) defines stockade::NAME.
function(stockade_library name)
  cmake_parse_arguments(arg "" "" "FOLDERS;USES" ${ARGN})
  list(TRANSFORM arg_FOLDERS APPEND /*.cpp)
  file(GLOB sources CONFIGURE_DEPENDS ${arg_FOLDERS})
  add_library(stockade_${name} STATIC ${sources})
  add_library(stockade::${name} ALIAS stockade_${name})
  target_link_libraries(stockade_${name} PUBLIC stockade::base ${arg_USES})
endfunction()

# stockade_test(NAME USES target...) makes one GoogleTest program of this folder's *_test.cpp.
function(stockade_test name)
  cmake_parse_arguments(arg "" "" "USES" ${ARGN})
  file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
  add_executable(${name}_test ${sources})
  target_link_libraries(${name}_test PRIVATE GTest::gtest_main ${arg_USES})
  add_test(NAME ${name} COMMAND ${name}_test)
endfunction()

# Adds each folder below this one that has a CMakeLists.txt.
function(stockade_add_subfolders)
  file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()
