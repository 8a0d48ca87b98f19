"""A bar chart of ratios, in colours that show on light and dark pages."""

from collections.abc import Mapping
from html import escape

WIDTH, LABELS, LONGEST, ROW, BAR = 720, 270, 390, 22, 14
TEXT, COLOURS = "#7d8590", ["#2f81f7", "#2da44e"]


def draw(sections: Mapping[str, Mapping[str, float]]) -> str:
    """Each section has a heading and a colour. All bars have one linear scale."""
    unit = LONGEST / max(ratio for ratios in sections.values() for ratio in ratios.values())
    parts, y = [], 0
    for (heading, ratios), colour in zip(sections.items(), COLOURS, strict=True):
        y += ROW
        parts.append(f'<text x="0" y="{y}" font-weight="bold">{escape(heading)}</text>')
        for label, ratio in ratios.items():
            y += ROW
            length = round(ratio * unit)
            parts += [
                f'<text x="{LABELS - 10}" y="{y}" text-anchor="end">{escape(label)}</text>',
                f'<rect x="{LABELS}" y="{y - BAR + 2}" width="{length}" height="{BAR}" rx="2" fill="{colour}"/>',
                f'<text x="{LABELS + length + 6}" y="{y}">{ratio:.0f}&#215;</text>',
            ]
        y += ROW // 2
    size = f'width="{WIDTH}" height="{y}" viewBox="0 0 {WIDTH} {y}"'
    style = f'font-family="system-ui, sans-serif" font-size="13" fill="{TEXT}"'
    title = f"<title>{escape('; '.join(sections))}</title>"
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" role="img" {size} {style}>', title, *parts, "</svg>\n"])
