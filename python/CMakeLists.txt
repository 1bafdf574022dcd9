# The Python package. A wheel takes the component `wheel`; tests import it from build/python.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_DIR
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)
find_package(fmt REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS native/*.cpp)
nanobind_add_module(stockade_extension NOMINSIZE PROTECT_STACK NB_SUPPRESS_WARNINGS
                    ${sources} ../cli/units.cpp)
target_link_libraries(stockade_extension PRIVATE stockade::sandbox stockade::accounting
                                                 fmt::fmt-header-only)
target_compile_definitions(stockade_extension PRIVATE STOCKADE_VERSION="${PROJECT_VERSION}")
target_include_directories(stockade_extension SYSTEM PRIVATE ${NB_DIR}/ext/robin_map/include)
set(programs stockade stockade-python stockade-keeper)
add_dependencies(stockade_extension ${programs} stockade_malloc)

set(package ${CMAKE_CURRENT_BINARY_DIR}/stockade)
set_target_properties(stockade_extension PROPERTIES OUTPUT_NAME _native
                                                    LIBRARY_OUTPUT_DIRECTORY ${package})
file(MAKE_DIRECTORY ${package})
file(GLOB modules CONFIGURE_DEPENDS stockade/*.*)
foreach(path IN LISTS modules CMAKE_RUNTIME_OUTPUT_DIRECTORY CMAKE_LIBRARY_OUTPUT_DIRECTORY)
  cmake_path(GET path FILENAME name)
  file(CREATE_LINK ${path} ${package}/${name} SYMBOLIC)
endforeach()

set(in_wheel COMPONENT wheel EXCLUDE_FROM_ALL)
install(TARGETS stockade_extension DESTINATION stockade ${in_wheel})
install(TARGETS ${programs} DESTINATION stockade/bin ${in_wheel})
install(TARGETS stockade_malloc DESTINATION stockade/lib ${in_wheel})
include(../interp/library/CPython.cmake)
file(REAL_PATH ${cpython_licence} cpython_licence)
install(FILES ${cpython_licence} DESTINATION stockade/licences RENAME CPython.txt ${in_wheel})
