# Where the system has no library, the build unpacks one from an archive, if its checksum is right.

file(REMOVE_RECURSE ${SCRATCH})
foreach(file LICENSE Lib/imp.py Lib/json/__init__.py Lib/tomllib/__init__.py Lib/test/test_imp.py)
  file(WRITE ${SCRATCH}/Python-3.11/${file} "")
endforeach()
execute_process(COMMAND ${CMAKE_COMMAND} -E tar cJf Python.tar.xz Python-3.11
                WORKING_DIRECTORY ${SCRATCH} COMMAND_ERROR_IS_FATAL ANY)
file(WRITE ${SCRATCH}/CMakeLists.txt "
cmake_minimum_required(VERSION 3.25)
project(probe NONE)
include(${PROJECT}/interp/library/CPython.cmake)
message(STATUS \"found \${cpython_files}.\")
")

function(expect_from_configuring checksum expected)
  execute_process(COMMAND ${CMAKE_COMMAND} -G Ninja -S ${SCRATCH} -B ${SCRATCH}/${checksum}
                          -DSTOCKADE_PYTHON_LIBRARY=${SCRATCH}/absent
                          -DSTOCKADE_PYTHON_ARCHIVE=${SCRATCH}/Python.tar.xz
                          -DSTOCKADE_PYTHON_SHA256=${checksum}
                  OUTPUT_VARIABLE output ERROR_VARIABLE output)
  if(NOT output MATCHES "${expected}")
    message(FATAL_ERROR "expected '${expected}' in:\n${output}")
  endif()
endfunction()

file(SHA256 ${SCRATCH}/Python.tar.xz right)
string(SHA256 wrong "")
expect_from_configuring(${right} "found imp.py;json/__init__.py;tomllib/__init__.py\\.")
expect_from_configuring(${wrong} "does not match expected value")
