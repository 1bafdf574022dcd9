add_library(stockade_base INTERFACE)
add_library(stockade::base ALIAS stockade_base)
target_include_directories(stockade_base INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
