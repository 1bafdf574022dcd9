"""A first program to run in a jail: scripts/stockade run examples/hello.py [NAME]"""

import sys

print(f"Hello, {sys.argv[1] if len(sys.argv) > 1 else 'world'}, from inside the stockade!")
