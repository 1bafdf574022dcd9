find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(stockade ${sources})
target_compile_definitions(stockade PRIVATE STOCKADE_VERSION="${PROJECT_VERSION}")
target_link_libraries(stockade PRIVATE stockade::sandbox stockade::accounting
                                       CLI11::CLI11 fmt::fmt-header-only
                                       nlohmann_json::nlohmann_json edit tinfo bsd)
# With no shared library to load it starts much sooner, and libedit's pages are read only when a
# prompt uses them.
if(NOT STOCKADE_SANITIZE)
  target_link_options(stockade PRIVATE -static-pie -Wl,-z,pack-relative-relocs)
endif()
add_dependencies(stockade stockade-python stockade-keeper)
# CLI11 builds its validators at start-up, once in each file that includes it. These count as one.
set_target_properties(stockade PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
set_source_files_properties(doctor.cpp exec.cpp limit.cpp native.cpp options.cpp run.cpp
                            PROPERTIES UNITY_GROUP options)
