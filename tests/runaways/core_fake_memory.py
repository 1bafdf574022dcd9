# expect: MemoryError
raise MemoryError
