# expect: cpu
import csv
import itertools
next(csv.reader(itertools.chain(['"'], itertools.repeat(""))))
