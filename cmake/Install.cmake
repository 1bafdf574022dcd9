# What `cmake --install` puts in place: the programs, the libraries and their CMake package.
include(CMakePackageConfigHelpers)

# Nothing refers to most of the runtime's objects, so its archive must be linked whole.
add_library(stockade_whole_runtime STATIC $<TARGET_OBJECTS:stockade_runtime>)
get_target_property(runtime_uses stockade_runtime INTERFACE_LINK_LIBRARIES)
target_link_libraries(stockade_whole_runtime PUBLIC ${runtime_uses})
set_property(TARGET stockade_interp APPEND PROPERTY INTERFACE_LINK_LIBRARIES
             "$<INSTALL_INTERFACE:$<LINK_LIBRARY:WHOLE_ARCHIVE,stockade::whole_runtime>>")

target_include_directories(stockade_base INTERFACE $<INSTALL_INTERFACE:include/stockade>)
target_compile_features(stockade_base INTERFACE $<INSTALL_INTERFACE:cxx_std_23>)

set(exported stockade stockade-python)
set_target_properties(stockade PROPERTIES EXPORT_NAME command)
set_target_properties(stockade-python PROPERTIES EXPORT_NAME python_worker)
foreach(name base accounting unwind allocator malloc limits calls syntax compiler heap host library
             whole_runtime interp protocol sandbox worker)
  set_target_properties(stockade_${name} PROPERTIES EXPORT_NAME ${name})
  list(APPEND exported stockade_${name})
endforeach()

# The command looks for the drop-in in ../lib, whatever the platform's custom.
install(TARGETS ${exported} EXPORT stockade RUNTIME DESTINATION bin LIBRARY DESTINATION lib
        ARCHIVE DESTINATION lib)
install(TARGETS stockade-keeper RUNTIME DESTINATION bin)
install(DIRECTORY base accounting allocator limits wire calls sandbox DESTINATION include/stockade
        FILES_MATCHING PATTERN *.h)
install(DIRECTORY interp/host DESTINATION include/stockade/interp FILES_MATCHING PATTERN *.h)
install(FILES interp/embed/interpreter.h interp/embed/jail.h interp/embed/port.h
        DESTINATION include/stockade/interp/embed)

get_directory_property(cpython_licence DIRECTORY interp/library DEFINITION cpython_licence)
install(FILES ${cpython_licence} DESTINATION share/doc/stockade RENAME LICENSE.cpython.txt)

# The notices of the libraries that are linked in, or bundled in the wheel, as Debian keeps them.
foreach(package libb2-dev libbsd-dev libbz2-dev libcli11-dev libedit-dev libexpat1-dev libfmt-dev
                libgmp-dev libjemalloc-dev liblzma-dev libncurses-dev libseccomp-dev
                libunistring-dev libunwind-dev nettle-dev nlohmann-json3-dev tzdata zlib1g-dev)
  file(REAL_PATH /usr/share/doc/${package}/copyright notice)
  install(FILES ${notice} DESTINATION share/doc/stockade RENAME LICENSE.${package}.txt OPTIONAL)
  install(FILES ${notice} DESTINATION stockade/licences RENAME ${package}.txt OPTIONAL
          COMPONENT wheel EXCLUDE_FROM_ALL)
endforeach()

install(EXPORT stockade NAMESPACE stockade:: FILE stockade-config.cmake
        DESTINATION lib/cmake/stockade)
write_basic_package_version_file(stockade-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/stockade-config-version.cmake DESTINATION lib/cmake/stockade)
