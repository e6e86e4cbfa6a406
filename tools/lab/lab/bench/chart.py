# SPDX-License-Identifier: GPL-2.0
"""The main costs as bars, stock above patched."""
from collections.abc import Iterator
from html import escape

from ..limits import Figures

# Each row of make bench that is drawn, with its title
ROWS = {"Lua, each sample": "A sample of Lua at perf's defaults",
        "A script, each sample": "A sample of a script of short commands at perf's defaults",
        "A flat sample": "A sample with no chain, warm",
        "Each plain frame": "Each user frame with no frame pointer, warm",
        "Each kernel frame in a module": "Each kernel frame in a module, warm"}
COLOURS = {"stock": "#999", "patched": "#1f77b4"}
WIDTH, LABEL_WIDTH, LONGEST_BAR, LINE = 560, 90, 390, 14
# A few of stock's costs are so high that the other bars would vanish beside them. So a bar is cut
# off at this many times the highest patched cost.
MOST_TIMES_PATCHED = 10


def _lines(boards: dict[str, dict[str, Figures]]) -> Iterator[str]:
    yield '<text y="11">Guest instructions on QEMU, not time on silicon. Grey is stock.</text>'
    for row, title in ROWS.items():
        bars = [(board, kernel, columns[kernel][row]) for board, columns in boards.items()
                for kernel in COLOURS if row in columns[kernel]]
        patched = max([1, *(cost for _, kernel, cost in bars if cost and kernel == "patched")])
        top = min(max([1, *(cost for _, _, cost in bars if cost)]), MOST_TIMES_PATCHED * patched)
        if bars:
            yield from ("", f'<text y="11" font-weight="bold">{escape(title)}</text>')
        for board, kernel, cost in bars:
            width = min(cost or 0, top) * LONGEST_BAR / top
            yield (f'<text y="11">{board if kernel == "stock" else ""}</text>'
                   f'<rect x="{LABEL_WIDTH}" y="1" width="{width:.0f}" height="{LINE - 2}" '
                   f'fill="{COLOURS[kernel]}"/><text x="{LABEL_WIDTH + width + 4:.0f}" y="11">'
                   f'{"no chain" if cost is None else round(cost)}</text>')


def draw(boards: dict[str, dict[str, Figures]]) -> str:
    lines = [f'<g transform="translate(4 {number * LINE})">{line}</g>\n'
             for number, line in enumerate(_lines(boards))]
    return (f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{len(lines) * LINE}" '
            'font-family="sans-serif" font-size="11">\n'
            f'<rect width="100%" height="100%" fill="white"/>\n{"".join(lines)}</svg>\n')
