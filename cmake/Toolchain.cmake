# Compiler and linker settings that every target shares.

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()

add_compile_options(-Wall -Wextra -Wno-unused-parameter -Wno-missing-field-initializers
                    -Wno-missing-designated-field-initializers -Werror
                    -fno-strict-aliasing -fno-math-errno -ffp-contract=off
                    -ffunction-sections -fdata-sections)
add_link_options(-fuse-ld=lld -Wl,--gc-sections)

if(STOCKADE_TRAIN)
  add_link_options(-fprofile-generate)
endif()

if(STOCKADE_SANITIZE)
  # Locals must stay on the real stack, where the collector looks for pointers.
  add_compile_options(-fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all
                      -fsanitize-address-use-after-return=never)
  add_link_options(-fsanitize=address,undefined)
  add_compile_definitions(STOCKADE_SANITIZE)
endif()
