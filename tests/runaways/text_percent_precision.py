# expect: memory
"%.2000000000d" % 1
