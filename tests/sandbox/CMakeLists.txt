add_executable(stand_in_worker stand_in_worker.cpp)
target_link_libraries(stand_in_worker PRIVATE stockade::worker)

stockade_test(sandbox USES stockade::sandbox)
target_compile_definitions(sandbox_test PRIVATE STAND_IN_WORKER="$<TARGET_FILE:stand_in_worker>")
add_dependencies(sandbox_test stand_in_worker)
