# Profile-guided optimisation of the targets below this point, from interp/speed.profdata.
# scripts/train-profile records it.

set(profile ${PROJECT_SOURCE_DIR}/interp/speed.profdata)
# The profile names a file-local function by its path, which must not depend on the checkout's.
string(REGEX MATCHALL "/" slashes "${PROJECT_SOURCE_DIR}/")
list(LENGTH slashes depth)
# Nor does it record the targets of indirect calls: those of handlers are the program's choice.
set(shared_options "SHELL:-mllvm -static-func-strip-dirname-prefix=${depth} -mllvm -disable-vp")

if(STOCKADE_TRAIN)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-fprofile-generate;${shared_options}>")
elseif(CMAKE_BUILD_TYPE STREQUAL Release)
  # A function that has changed since the profile was made gets a warning from the back end.
  add_compile_options(
    "$<$<COMPILE_LANGUAGE:CXX>:-fprofile-use=${profile};${shared_options};-Wno-backend-plugin>")
endif()
