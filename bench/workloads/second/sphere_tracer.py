"""Trace rays against spheres with a vector class that overloads its operators."""
import math


class Vector:
    def __init__(self, x, y, z):
        self.x, self.y, self.z = x, y, z

    def __add__(self, other):
        return Vector(self.x + other.x, self.y + other.y, self.z + other.z)

    def __sub__(self, other):
        return Vector(self.x - other.x, self.y - other.y, self.z - other.z)

    def __mul__(self, factor):
        return Vector(self.x * factor, self.y * factor, self.z * factor)

    def dot(self, other):
        return self.x * other.x + self.y * other.y + self.z * other.z

    def unit(self):
        return self * (1 / math.sqrt(self.dot(self)))


class Sphere:
    def __init__(self, centre, radius):
        self.centre = centre
        self.radius = radius

    def hit(self, origin, direction):
        offset = self.centre - origin
        along = offset.dot(direction)
        rest = self.radius**2 - offset.dot(offset) + along * along
        return along - math.sqrt(rest) if rest > 0 and along > 0 else None


SCENE = [Sphere(Vector(i - 3.0, math.sin(i), 6.0 + i % 3), 0.8) for i in range(7)]
LIGHT = Vector(1.0, 2.0, -1.0).unit()


def shade(origin, direction, depth=0):
    hits = [(t, s) for s in SCENE if (t := s.hit(origin, direction)) is not None and t > 1e-6]
    if not hits or depth > 2:
        return 0.1
    distance, sphere = min(hits, key=lambda hit: hit[0])
    point = origin + direction * distance
    normal = (point - sphere.centre).unit()
    bounced = direction - normal * (2 * direction.dot(normal))
    return max(0.0, normal.dot(LIGHT)) + 0.4 * shade(point, bounced, depth + 1)


eye = Vector(0.0, 0.0, 0.0)
total = sum(shade(eye, Vector(x / 240 - 0.6, y / 240 - 0.3, 1.0).unit()) for x in range(288) for y in range(144))
print(round(total, 3))
