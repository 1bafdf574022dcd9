"""Tokenise, parse and evaluate arithmetic with a tree of classes and a match statement."""
from dataclasses import dataclass


@dataclass
class Number:
    value: int


@dataclass
class Name:
    name: str


@dataclass
class Binary:
    op: str
    left: object
    right: object


def tokens(text):
    at = 0
    while at < len(text):
        if text[at].isalnum():
            start = at
            while at < len(text) and text[at].isalnum():
                at += 1
            yield text[start:at]
        else:
            if not text[at].isspace():
                yield text[at]
            at += 1
    yield ""


class Parser:
    def __init__(self, text):
        self.stream = tokens(text)
        self.token = next(self.stream)

    def take(self):
        token, self.token = self.token, next(self.stream, "")
        return token

    def atom(self):
        token = self.take()
        if token == "(":
            node = self.sum()
            self.take()
            return node
        return Number(int(token)) if token.isdigit() else Name(token)

    def product(self):
        node = self.atom()
        while self.token in ("*", "%"):
            node = Binary(self.take(), node, self.atom())
        return node

    def sum(self):
        node = self.product()
        while self.token in ("+", "-"):
            node = Binary(self.take(), node, self.product())
        return node


def evaluate(node, names):
    match node:
        case Number(value):
            return value
        case Name(name):
            return names[name]
        case Binary(op, left, right):
            a, b = evaluate(left, names), evaluate(right, names)
            return a + b if op == "+" else a - b if op == "-" else a * b if op == "*" else a % b


total = 0
for i in range(1, 3000):
    tree = Parser(f"(width + {i}) * (depth - 3 * width) % 1009 + {i % 7} * (depth + 12 % (width + 1))").sum()
    for width in range(10):
        total += evaluate(tree, {"width": width, "depth": i})
print(total)
