stockade_test(compiler USES stockade::compiler)
