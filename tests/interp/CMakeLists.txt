add_executable(in_process in_process.cpp)
target_link_libraries(in_process PRIVATE stockade::interp)

stockade_test(interp USES stockade::interp)
target_compile_definitions(interp_test PRIVATE PROGRAMS="${PROJECT_SOURCE_DIR}/tests/programs")
