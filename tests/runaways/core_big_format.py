# expect: memory
"%.2000000000f" % 1.0
