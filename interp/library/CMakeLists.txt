enable_language(ASM)
include(CPython.cmake)
include(TimeZones.cmake)

add_executable(stockade_pack tool/pack.cpp)
target_link_libraries(stockade_pack PRIVATE stockade::compiler)

stockade_library(library FOLDERS .)

# Compiles `files` of `folder` into an archive, and links it in as stockade_<name>_archive.
function(link_archive name folder files licence)
  set(archive ${CMAKE_CURRENT_BINARY_DIR}/${name}.archive)
  set(list ${CMAKE_CURRENT_BINARY_DIR}/${name}.files)
  list(JOIN files "\n" lines)
  file(CONFIGURE OUTPUT ${list} CONTENT "${lines}\n")
  list(TRANSFORM files PREPEND ${folder}/)
  add_custom_command(OUTPUT ${archive}
                     COMMAND stockade_pack ${archive} ${folder} ${list} ${licence}
                     DEPENDS stockade_pack ${list} ${files}
                     COMMENT "Compiling the Python library in ${folder}" VERBATIM)
  configure_file(archive.s.in ${name}.s @ONLY)
  set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/${name}.s PROPERTIES
                              OBJECT_DEPENDS ${archive}
                              COMPILE_OPTIONS -Wno-unused-command-line-argument)
  target_sources(stockade_library PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${name}.s)
endfunction()

set(own_folder ${PROJECT_SOURCE_DIR}/interp/lib)
file(GLOB_RECURSE own_files CONFIGURE_DEPENDS RELATIVE ${own_folder} ${own_folder}/*.py)
link_archive(own ${own_folder} "${own_files}" "")
link_archive(cpython ${cpython_folder} "${cpython_files}" ${cpython_licence})
link_archive(zones ${zones_folder} "${zones_files}" "")
