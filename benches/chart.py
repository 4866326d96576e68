"""Draws docs/performance.svg from the tables of docs/performance.md.

Each column named "Speed over PEER" is a bar, as long as the geometric mean of its rows, with a line from the worst row to
the best. The heading above the table names the bar. In a table with several, the column before each tells them apart.
"""

import argparse
import math
import re
import statistics
import sys
from collections.abc import Iterator
from html import escape
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

PAGE = Path(__file__).resolve().parent.parent / "docs/performance.md"
CHART, RATIO = PAGE.with_suffix(".svg"), "Speed over "
WIDTH, MARGIN, AXIS_START, AXIS_END, ROW = 820, 16, 350, 744, 26
# The chart brings its own background, so it can be read on any page, whatever scheme the viewer reports.
STYLE = """
text { font: 13px system-ui, "Segoe UI", Helvetica, Arial, "DejaVu Sans", sans-serif; fill: #1f2328 }
.strong { font-weight: bold } .faint { fill: #59636e } .end { text-anchor: end } .middle { text-anchor: middle }
.paper { fill: #ffffff } .faster { fill: #6cb0f0 } .slower { fill: #f0a35e } .grid { stroke: #d8dee4 } .ink { stroke: #1f2328 }
@media (prefers-color-scheme: dark) {
  text { fill: #e6edf3 } .faint { fill: #9ea7b3 } .paper { fill: #0d1117 }
  .faster { fill: #2a6fc9 } .slower { fill: #b5621b } .grid { stroke: #30363d } .ink { stroke: #e6edf3 }
}
"""


class Bar(NamedTuple):
    group: str
    label: str
    peer: str
    mean: float
    worst: float
    best: float


def bars_of_table(group: str, heading: str, lines: list[str]) -> Iterator[Bar]:
    head, _, *rows = ([cell.strip() for cell in line.strip("|").split("|")] for line in lines)
    columns = [column for column, name in enumerate(head) if name.startswith(RATIO)]
    for column in columns:
        ratios = {row[0]: float(row[column].removesuffix("x")) for row in rows}
        stated = [ratio for name, ratio in ratios.items() if name.startswith("Geometric mean")]
        mean = stated[0] if stated else statistics.geometric_mean(ratios.values())
        label = f"{heading}, {head[column - 1].split(',')[0].lower()}" if len(columns) > 1 else heading
        yield Bar(group, label, head[column].removeprefix(RATIO), mean, min(ratios.values()), max(ratios.values()))


def bars_of_page(page: str) -> Iterator[Bar]:
    group = heading = ""
    for is_table, lines in groupby(page.splitlines(), lambda line: line.startswith("|")):
        if is_table:
            yield from bars_of_table(group, heading, list(lines))
            continue
        for level, heading in re.findall(r"^(##+) (.*)", "\n".join(lines), re.MULTILINE):
            group = heading if level == "##" else group


def text(x: float, y: float, words: str, classes: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y + 4:.0f}" class="{classes}">{escape(words)}</text>'


def draw(bars: list[Bar]) -> str:
    steps = [digit * 10.0**power for power in range(-3, 5) for digit in (1, 2, 5)]
    low = max(step for step in steps if step <= min(0.5, *(bar.worst for bar in bars)))
    high = min(step for step in steps if step >= max(2, *(bar.best for bar in bars)))

    def x(ratio: float) -> int:
        return round(AXIS_START + (AXIS_END - AXIS_START) * math.log(ratio / low) / math.log(high / low))

    rows, y = [], ROW
    for group, members in groupby(bars, lambda bar: bar.group):
        y += ROW + 6
        rows.append(text(MARGIN, y, group, "strong"))
        for bar in members:
            y += ROW
            (left, right), kind = sorted((x(1), x(bar.mean))), "faster" if bar.mean >= 1 else "slower"
            rows += [
                text(MARGIN, y, bar.label),
                text(AXIS_START - MARGIN, y, bar.peer, "faint end"),
                f'<rect x="{left}" y="{y - 9}" width="{right - left}" height="18" class="{kind}"/>',
                f'<path d="M{x(bar.worst)} {y - 4}v8m0 -4H{x(bar.best)}m0 -4v8" fill="none" class="ink"/>',
                text(WIDTH - MARGIN, y, f"{bar.mean:.{0 if bar.mean >= 10 else 1}f}x", "strong end"),
            ]
    grid, bottom = [], y + ROW
    for step in (step for step in steps if low <= step <= high):
        grid.append(f'<path d="M{x(step)} {2 * ROW}V{bottom - 8}" class="{"ink" if step == 1 else "grid"}"/>')
        grid.append(text(x(step), bottom + 4, f"{step:g}x", "faint middle"))
    title, height = "Speed of terrace over its peers", bottom + 2 * ROW
    legend = "Log scale. A bar is the geometric mean, and its line runs from the worst case to the best."
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}">',
        f"<title>{title}</title>\n<style>{STYLE}</style>",
        f'<rect width="{WIDTH}" height="{height}" rx="6" class="paper"/>',
        text(MARGIN, ROW, title, "strong"),
        *grid,
        *rows,
        text(WIDTH - MARGIN, bottom + ROW + 6, legend, "faint end"),
        "</svg>\n",
    ]
    return "\n".join(parts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if the chart is stale")
    check, chart = parser.parse_args().check, draw(list(bars_of_page(PAGE.read_text())))
    if not check:
        CHART.write_text(chart)
    elif not CHART.exists() or CHART.read_text() != chart:
        sys.exit(f"{CHART.name} does not show the tables of {PAGE.name}: run benches/chart.py")


if __name__ == "__main__":
    main()
