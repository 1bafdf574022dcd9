stockade_fuzzer(jails USES stockade::interp)
