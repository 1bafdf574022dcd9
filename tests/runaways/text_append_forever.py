# expect: memory
text = ""
while True:
    text += "x" * 1000
