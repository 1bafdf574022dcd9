cmake_minimum_required(VERSION 3.25)
project(allocator_example CXX)

if(NOT TARGET stockade::allocator)
  find_package(stockade REQUIRED)
endif()

add_executable(allocator_example main.cpp)
target_link_libraries(allocator_example PRIVATE stockade::allocator)
