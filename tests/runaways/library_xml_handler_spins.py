# expect: cpu
import pyexpat


def spin(*event):
    while True:
        pass


parser = pyexpat.ParserCreate()
parser.StartElementHandler = spin
parser.Parse("<a/>")
