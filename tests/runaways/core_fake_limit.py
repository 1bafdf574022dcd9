# expect: CPULimitError
raise CPULimitError("x")
