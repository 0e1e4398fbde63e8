"""The main leads over the best peer, as a table and as a chart."""

import math
from dataclasses import dataclass
from html import escape

from table import OURS, Row, Table, figure, markdown_table

# A label; the table, row and size that it stands for; and which of the row's figures counts.
HEADLINES = [
    ("Start, GitHub's document", "stdio", "start", "GitHub", 1),
    ("Memory, GitHub's document", "stdio", "memory, MiB", "GitHub", 0),
    ("Search, GitHub's document", "stdio", "search", "GitHub", 0),
    ("Small read", "stdio", "read 0.25 kB", "GitHub", 0),
    ("30 kB read", "stdio", "read 30 kB", "GitHub", 0),
    ("150 kB read, in pieces", "stdio", "read", "150 kB", 0),
    ("Small write, on disk first", "stdio", "write", "0.25 kB", 0),
    ("100 kB write", "stdio", "write", "100 kB", 0),
    ("Memory, small document", "stdio", "memory, MiB", "small", 0),
    ("Script over 10 pages", "script", "script", "10 pages", 0),
    ("check, tenfold document", "compiler", "check", "tenfold", 0),
    ("diff, tenfold document", "compiler", "diff", "tenfold", 0),
]

CAPTION = "The best peer's CPU time, start-up time or memory over wholeapi's. Logarithmic scale."
WIDTH, LABELS, LINE, MARGIN = 720, 220, 26, 60


@dataclass
class Headline:
    label: str
    row: Row
    position: int

    @property
    def lead(self) -> float:
        return self.row.leads()[self.position]


def headlines(tables: list[Table]) -> list[Headline]:
    """Those that this run has measured."""
    return [
        Headline(label, row, position)
        for label, title, what, size, position in HEADLINES
        for table in tables
        for row in table.rows
        if (table.title, row.what) == (title, what) and row.size.startswith(size) and row.leads()
    ]


def markdown(headlines: list[Headline]) -> str:
    def line(headline: Headline) -> list[str]:
        cells = headline.row.cells.items()
        figures = {name: cell[headline.position] for name, cell in cells if isinstance(cell, tuple)}
        ours = figures.pop(OURS)
        best = min(figures, key=lambda name: figures[name])
        return [headline.label, figure(ours), f"{figure(figures[best])}, {best}", f"**{figure(headline.lead)}x**"]

    return markdown_table("Leads, in ms or MiB", ["", OURS, "Best peer", "Lead"], map(line, headlines))


def svg(headlines: list[Headline]) -> str:
    """Bars from 1x: to the right for a lead, and to the left where a peer is ahead. It suits light and dark pages."""
    logarithms = [0, 1, *(math.log10(headline.lead) for headline in headlines)]
    least, most = min(logarithms), max(logarithms)

    def x(lead: float) -> float:
        return LABELS + (math.log10(lead) - least) / (most - least) * (WIDTH - LABELS - MARGIN)

    def text(left: float, top: float, words: str, anchor: str) -> str:
        return f'<text x="{left:.0f}" y="{top:.0f}" text-anchor="{anchor}">{escape(words)}</text>'

    bottom, shapes = LINE * len(headlines), []
    for tick in (10**power for power in range(int(most) + 1)):
        shapes.append(f'<path d="M{x(tick):.0f} 0V{bottom}" stroke="#768390" opacity="0.4"/>')
        shapes.append(text(x(tick), bottom + 16, f"{tick}x", "middle"))
    for line, headline in enumerate(sorted(headlines, key=lambda headline: -headline.lead)):
        left, right = sorted([x(1), x(headline.lead)])
        top, colour = LINE * line, "#2f81f7" if headline.lead >= 1 else "#d4761a"
        shapes.append(f'<rect x="{left:.0f}" y="{top + 4}" width="{right - left:.0f}" height="18" fill="{colour}"/>')
        shapes.append(text(LABELS - 10, top + 18, headline.label, "end"))
        shapes.append(text(right + 6, top + 18, f"{figure(headline.lead)}x", "start"))
    shapes.append(text(WIDTH / 2, bottom + 40, CAPTION, "middle"))
    size = f'width="{WIDTH}" viewBox="0 0 {WIDTH} {bottom + 50}"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="14" fill="#768390">'
    return "\n".join([head, f"<title>{escape(CAPTION)}</title>", *shapes, "</svg>\n"])
