cmake_minimum_required(VERSION 3.25)
project(limits_example CXX)

if(NOT TARGET stockade::limits)
  find_package(stockade REQUIRED)
endif()

add_executable(limits_example main.cpp)
target_link_libraries(limits_example PRIVATE stockade::limits)
