# expect: memory
import pyexpat

parser = pyexpat.ParserCreate()
while True:
    parser.Parse("<open>" * 10000)
