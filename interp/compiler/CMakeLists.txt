stockade_library(compiler FOLDERS . codegen USES stockade::syntax)
