"""Search a maze breadth first and run the game of life, at the top level of a script."""
from collections import Counter, deque

size = 220
state = 99
walls = set()
for y in range(size):
    for x in range(size):
        state = (state * 1103515245 + 12345) % 2**31
        if state >> 16 & 7 < 2:
            walls.add((x, y))

reached = 0
for start in [(1, 1), (100, 100), (200, 7)]:
    distance = {start: 0}
    queue = deque([start])
    while queue:
        x, y = queue.popleft()
        for dx, dy in (1, 0), (-1, 0), (0, 1), (0, -1):
            step = x + dx, y + dy
            if 0 <= step[0] < size and 0 <= step[1] < size and step not in walls and step not in distance:
                distance[step] = distance[x, y] + 1
                queue.append(step)
    reached += sum(distance.values())

alive = {cell for cell in walls if cell[0] < 80 and cell[1] < 80}
for _ in range(60):
    counts = Counter((x + dx, y + dy) for x, y in alive for dx in (-1, 0, 1) for dy in (-1, 0, 1) if dx or dy)
    alive = {cell for cell, n in counts.items() if n == 3 or n == 2 and cell in alive}
print(reached, len(alive))
