cmake_minimum_required(VERSION 3.25)
project(interp_example CXX)

if(NOT TARGET stockade::interp)
  find_package(stockade REQUIRED)
endif()

add_executable(interp_example main.cpp)
target_link_libraries(interp_example PRIVATE stockade::interp)
