import asyncio
import traceback

import jinja2
from jinja2.sandbox import SandboxedEnvironment

TEMPLATES = {
    "base": "<title>{% block title %}Shop{% endblock %}</title>\n{% block body %}{% endblock %}",
    "macros": "{% macro price(value) %}{{ '%.2f' | format(value) }} €{% endmacro %}",
    "page": """{% extends "base" %}{% from "macros" import price %}
{% block title %}{{ super() }}: {{ who | title }}{% endblock %}
{% block body %}{% for kind, group in items | groupby("kind") %}
{{ loop.index }}/{{ loop.length }} {{ kind }}: {{ group | map(attribute="name") | join(", ") }}
{{ price(group | sum(attribute="cost")) }} {{ group | first | tojson }}
{% endfor %}{% endblock %}""",
    "broken": "one\ntwo {{ 1 // zero }}",
}
ITEMS = [
    {"kind": "tool", "name": "<saw>", "cost": 12.5},
    {"kind": "food", "name": "fish & chips", "cost": 7},
    {"kind": "tool", "name": "awl", "cost": 3.25},
]

loader = jinja2.DictLoader(TEMPLATES)
environment = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True)
print(environment.get_template("page").render(who="ann o'neil", items=ITEMS))
awaiting = jinja2.Environment(loader=loader, enable_async=True)
print(asyncio.run(awaiting.get_template("page").render_async(who="bo", items=ITEMS[:1])))

try:
    environment.get_template("broken").render(zero=0)
except ZeroDivisionError as error:
    last = traceback.extract_tb(error.__traceback__)[-1]
    print(error, last.filename, last.lineno, last.name)
for source in "{% for x %}", "{{ missing.name }}", "{{ ().__class__.__name__ }}":
    try:
        SandboxedEnvironment().from_string(source).render()
    except jinja2.TemplateError as error:
        print(type(error).__name__, error)
