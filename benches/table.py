"""Figures side by side, as Markdown. In every figure, less is better."""

from collections.abc import Iterable
from dataclasses import dataclass, field

OURS = "wholeapi"

# One figure, or CPU time and elapsed time. Text says why there is none.
Cell = tuple[float, ...] | str


@dataclass
class Row:
    what: str
    size: str
    cells: dict[str, Cell]

    def leads(self) -> list[float]:
        """For each figure, the best peer's over ours."""
        ours = self.cells[OURS]
        peers = [cell for name, cell in self.cells.items() if name != OURS and isinstance(cell, tuple)]
        if isinstance(ours, str) or not peers:
            return []
        return [min(theirs) / own for own, *theirs in zip(ours, *peers, strict=True)]


@dataclass
class Table:
    title: str
    rows: list[Row] = field(default_factory=list)

    def add(self, what: str, size: object, cells: dict[str, Cell]) -> None:
        self.rows.append(Row(what, str(size), cells))

    def __str__(self) -> str:
        names = list(dict.fromkeys(name for row in self.rows for name in row.cells))
        order = list(dict.fromkeys(row.what for row in self.rows))
        compared = any(row.leads() for row in self.rows)
        lines = []
        for row in sorted(self.rows, key=lambda row: order.index(row.what)):
            lead = " / ".join(f"**{figure(lead)}x**" for lead in row.leads())
            lines.append([row.what, row.size, *(shown(row.cells.get(name, "")) for name in names)] + [lead] * compared)
        return markdown_table(self.title, ["", "Size", *names] + ["Lead"] * compared, lines, labels=2)


def markdown_table(title: str, columns: list[str], rows: Iterable[list[str]], labels: int = 1) -> str:
    """The columns after the `labels` are figures."""
    lines = [columns, ["--"] * labels + ["--:"] * (len(columns) - labels), *rows]
    return f"### {title}\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)


def least_leads(tables: list[Table], count: int = 5) -> str:
    """The rows in which wholeapi is least ahead, by their first figure."""
    rows = [(row.leads()[0], table.title, row) for table in tables for row in table.rows if row.leads()]
    least = sorted(rows, key=lambda each: each[0])[:count]
    return "".join(f"- {figure(lead)}x: {title}, {row.what}, {row.size}\n" for lead, title, row in least)


def shown(cell: Cell) -> str:
    return cell if isinstance(cell, str) else " / ".join(map(figure, cell))


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 10 else f"{value:.2g}"


def bytes_shown(size: int) -> str:
    return f"{size / 1e6:g} MB" if size >= 1e6 else f"{size / 1e3:g} kB"
