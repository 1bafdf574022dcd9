stockade_library(calls FOLDERS .)
