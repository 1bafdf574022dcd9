stockade_test(accounting USES stockade::accounting)
