cmake_minimum_required(VERSION 3.25)
project(sandbox_example CXX)

if(NOT TARGET stockade::sandbox)
  find_package(stockade REQUIRED)
endif()

add_executable(sandbox_example main.cpp)
target_link_libraries(sandbox_example PRIVATE stockade::sandbox)
target_compile_definitions(sandbox_example PRIVATE WORKER="$<TARGET_FILE:stockade::python_worker>")
