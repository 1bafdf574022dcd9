from ctypes import c_double, c_float, c_int32, c_long, c_uint8, sizeof

print(sizeof(c_long), sizeof(c_double(1)), c_int32(2**31), c_uint8(-1).value, c_float(0.1).value)
