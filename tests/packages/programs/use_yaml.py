import dataclasses

import yaml

DOCUMENT = """
defaults: &defaults {retries: 3, timeout: 1.5e+1, verbose: no}
jobs:
  - <<: *defaults
    name: "naïve \\u2603"
    when: 2024-02-29T12:30:00+01:00
    script: |
      make
      make test
  - {name: ~, mask: 0x1F, tags: !!set {a}, key: !!binary aGVsbG8=}
---
- >
  folded
  text
"""


@dataclasses.dataclass
class Point(yaml.YAMLObject):
    yaml_tag = "!point"
    x: int
    y: int


documents = list(yaml.safe_load_all(DOCUMENT))
print(documents)
print(yaml.safe_dump_all(documents, allow_unicode=True, width=40))
text = yaml.dump({"corner": Point(1, 2), "pair": (1, 2j)})
print(text, yaml.full_load(text))
try:
    yaml.safe_load("a: [1, 2\nb: 3")
except yaml.YAMLError as error:
    print(error)
