# A sanitizer's archives would need its runtime in the examples too.
if(NOT STOCKADE_SANITIZE)
  add_test(NAME install
           COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DBUILD=${PROJECT_BINARY_DIR}
                   -DCOMPILER=${CMAKE_CXX_COMPILER} -DWORK=${CMAKE_CURRENT_BINARY_DIR}/work
                   -P ${CMAKE_CURRENT_SOURCE_DIR}/check.cmake)
endif()
