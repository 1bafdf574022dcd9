find_package(fmt REQUIRED)
find_library(SECCOMP_LIBRARY seccomp REQUIRED)

stockade_library(protocol FOLDERS protocol)

# The controller. It links no jemalloc, so any program can load it.
stockade_library(sandbox FOLDERS vfs controller native pool profile
                 USES stockade::calls stockade::protocol)
target_link_libraries(stockade_sandbox PRIVATE $<BUILD_INTERFACE:fmt::fmt-header-only>)

add_executable(make_worker_filter filter/make_filter.cpp)
target_link_libraries(make_worker_filter PRIVATE stockade::base ${SECCOMP_LIBRARY})
set_target_properties(make_worker_filter PROPERTIES RUNTIME_OUTPUT_DIRECTORY .)
add_custom_command(OUTPUT worker_filter.inc COMMAND make_worker_filter worker_filter.inc
                   DEPENDS make_worker_filter)

# What a confined worker links, whatever its guest.
stockade_library(worker FOLDERS worker USES stockade::protocol stockade::limits)
target_sources(stockade_worker PRIVATE worker_filter.inc)
target_include_directories(stockade_worker PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

file(GLOB python_sources CONFIGURE_DEPENDS python/*.cpp)
add_executable(stockade-python ${python_sources})
add_executable(stockade::python_worker ALIAS stockade-python)
target_link_libraries(stockade-python PRIVATE stockade::worker stockade::interp)
# libunwind's archive is not position-independent, so a static worker has a fixed address.
option(STOCKADE_STATIC_WORKER "Start sooner, but give up address randomisation of the code" OFF)
if(STOCKADE_STATIC_WORKER)
  set_target_properties(stockade-python PROPERTIES STOCKADE_IS_STATIC ON)
  target_link_options(stockade-python PRIVATE -static)
elseif(NOT STOCKADE_SANITIZE)
  set_target_properties(stockade-python PROPERTIES STOCKADE_IS_STATIC ON)
  target_link_options(stockade-python PRIVATE -static-libstdc++ -static-libgcc
                      -Wl,-z,pack-relative-relocs)
endif()

add_executable(make_native_filter filter/make_native_filter.cpp)
target_link_libraries(make_native_filter PRIVATE stockade::base ${SECCOMP_LIBRARY})
set_target_properties(make_native_filter PROPERTIES RUNTIME_OUTPUT_DIRECTORY .)
add_custom_command(OUTPUT known_calls.inc watched_calls.inc
                   COMMAND make_native_filter known_calls.inc watched_calls.inc
                   DEPENDS make_native_filter)

# The parent of a native program.
file(GLOB keeper_sources CONFIGURE_DEPENDS native/keeper/*.cpp)
add_executable(stockade-keeper ${keeper_sources} known_calls.inc watched_calls.inc)
target_include_directories(stockade-keeper PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(stockade-keeper PRIVATE stockade::sandbox stockade::accounting
                                              fmt::fmt-header-only)
if(NOT STOCKADE_SANITIZE)
  target_link_options(stockade-keeper PRIVATE -static-pie)
endif()
add_dependencies(stockade-keeper stockade_malloc)
