stockade_test(syntax USES stockade::syntax)
