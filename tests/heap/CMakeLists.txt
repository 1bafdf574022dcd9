stockade_test(heap USES stockade::heap)
