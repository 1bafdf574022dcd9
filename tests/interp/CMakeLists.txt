add_executable(in_process in_process.cpp)
target_link_libraries(in_process PRIVATE stockade::interp)
