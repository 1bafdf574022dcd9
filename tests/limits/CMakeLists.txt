stockade_test(limits USES stockade::limits seccomp)
