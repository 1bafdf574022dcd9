"""A bar chart in SVG: panels side by side, with one bar for each Python."""

from dataclasses import dataclass
from html import escape

LABELS = 190
PANEL = 300
LONGEST_BAR = 235
TOP = 62
ROW = 30


@dataclass(frozen=True)
class Panel:
    title: str
    hint: str
    values: dict[str, float]


def text(x: float, y: float, content: str, style: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" {style}>{escape(content)}</text>'


def render(panels: list[Panel], highlighted: str, caption: str) -> str:
    """The first panel's largest value comes first."""
    names = sorted(panels[0].values, key=lambda name: -panels[0].values[name])
    width, bottom = LABELS + PANEL * len(panels), TOP + ROW * len(names)
    faint = 'fill="#59636e" font-size="12"'
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {bottom + 38}" '
        f'width="{width}" font-family="sans-serif" font-size="14" fill="#1f2328" role="img">',
        f"<title>{escape(caption)}</title>",
        '<rect width="100%" height="100%" rx="6" fill="#fff"/>',
        text(16, bottom + 24, caption, faint),
    ]
    for column, panel in enumerate(panels):
        left = LABELS + PANEL * column
        scale = LONGEST_BAR / max(panel.values.values())
        parts += [
            text(left, 28, panel.title, 'font-weight="bold"'),
            text(left, 46, panel.hint, faint),
        ]
        for row, name in enumerate(names):
            y, length = TOP + ROW * row, panel.values[name] * scale
            colour, weight = ("#0969da", "bold") if name == highlighted else ("#afb8c1", "normal")
            style = f'font-weight="{weight}"'
            parts += [
                f'<rect x="{left}" y="{y}" width="{length:.1f}" height="20" fill="{colour}"/>',
                text(left + length + 6, y + 15, f"{panel.values[name]:.2f}×", style),
            ]
            if column == 0:
                parts.append(text(left - 10, y + 15, name, f'{style} text-anchor="end"'))
    return "\n".join([*parts, "</svg>\n"])
