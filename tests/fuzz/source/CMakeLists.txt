stockade_fuzzer(source USES stockade::compiler)
