find_package(Lua 5.4 EXACT REQUIRED)

add_executable(stockade-lua lua_worker.cpp)
target_include_directories(stockade-lua SYSTEM PRIVATE ${LUA_INCLUDE_DIR})
target_link_libraries(stockade-lua PRIVATE stockade::worker stockade::allocator ${LUA_LIBRARIES})

add_executable(run-lua run_lua.cpp)
target_link_libraries(run-lua PRIVATE stockade::sandbox)
target_compile_definitions(run-lua PRIVATE LUA_WORKER="$<TARGET_FILE:stockade-lua>")
add_dependencies(run-lua stockade-lua)
