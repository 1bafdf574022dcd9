"""A Python program that spends its time making and dropping small objects."""

import json


def main() -> None:
    total = 0
    for _ in range(3):
        rows = [
            {"id": number, "name": f"user{number}", "tags": [str(number % 7), str(number % 11)]}
            for number in range(100_000)
        ]
        copies = json.loads(json.dumps(rows))
        index = {row["name"]: tuple(row["tags"]) for row in copies}
        total += len(sorted(index.items()))
    print(total)


if __name__ == "__main__":
    main()
