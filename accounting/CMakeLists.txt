stockade_library(accounting FOLDERS .)
