"""Solve sudoku puzzles by backtracking over sets of candidates."""

PUZZLES = [
    "530070000600195000098000060800060003400803001700020006060000280000419005000080079",
    "800000000003600000070090200050007000000045700000100030001000068008500010090000400",
    "000000907000420180000705026100904000050000040000507009920108000034059000507000000",
]
DIGITS = frozenset(range(1, 10))


def solve(grid, rows, columns, boxes):
    best = None
    for index, value in enumerate(grid):
        if value == 0:
            row, column = divmod(index, 9)
            box = row // 3 * 3 + column // 3
            options = DIGITS - rows[row] - columns[column] - boxes[box]
            if best is None or len(options) < len(best[0]):
                best = options, index, row, column, box
                if len(options) < 2:
                    break
    if best is None:
        return True
    options, index, row, column, box = best
    for digit in sorted(options):
        grid[index] = digit
        for group in rows[row], columns[column], boxes[box]:
            group.add(digit)
        if solve(grid, rows, columns, boxes):
            return True
        for group in rows[row], columns[column], boxes[box]:
            group.remove(digit)
    grid[index] = 0
    return False


for puzzle in PUZZLES * 3:
    grid = [int(c) for c in puzzle]
    rows = [set(grid[r * 9 : r * 9 + 9]) for r in range(9)]
    columns = [set(grid[c::9]) for c in range(9)]
    boxes = [{grid[(b // 3 * 3 + i // 3) * 9 + b % 3 * 3 + i % 3] for i in range(9)} for b in range(9)]
    solve(grid, rows, columns, boxes)
    print("".join(map(str, grid)))
