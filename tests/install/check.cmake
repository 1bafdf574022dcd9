# Installs the build, moves it, and builds and runs each target's example against that copy.
set(CMAKE_EXECUTE_PROCESS_COMMAND_ECHO STDOUT)
macro(run)
  execute_process(COMMAND ${ARGN} OUTPUT_VARIABLE output ECHO_OUTPUT_VARIABLE
                  COMMAND_ERROR_IS_FATAL ANY)
endmacro()
function(expect wanted)
  if(NOT output STREQUAL wanted)
    message(FATAL_ERROR "expected:\n${wanted}")
  endif()
endfunction()

file(REMOVE_RECURSE ${WORK})
run(${CMAKE_COMMAND} --install ${BUILD} --prefix ${WORK}/first --component Unspecified)
set(prefix ${WORK}/prefix)
file(RENAME ${WORK}/first ${prefix})

foreach(name allocator limits interp sandbox)
  run(${CMAKE_COMMAND} -S ${SOURCE}/examples/${name} -B ${WORK}/${name} -G Ninja
      -DCMAKE_CXX_COMPILER=${COMPILER} -DCMAKE_PREFIX_PATH=${prefix})
  run(${CMAKE_COMMAND} --build ${WORK}/${name})
  run(${WORK}/${name}/${name}_example)
  file(READ ${SOURCE}/examples/${name}/output.txt wanted)
  expect("${wanted}")
endforeach()

run(${prefix}/bin/stockade run -c "print(6 * 7)")
expect("42\n")
run(${prefix}/bin/stockade limit --memory 64m -- ${WORK}/limits/limits_example)
expect("out of CPU time\n")
run(grep -c "PYTHON SOFTWARE FOUNDATION" ${prefix}/share/doc/stockade/LICENSE.cpython.txt)
file(REMOVE_RECURSE ${WORK})
