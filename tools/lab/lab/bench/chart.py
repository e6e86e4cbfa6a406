# SPDX-License-Identifier: GPL-2.0
"""The main costs as bars, stock above patched."""
from collections.abc import Iterator
from html import escape

from .measure import Costs

ROWS = ("A flat sample", "A flat sample, the driver's share", "Each plain frame",
        "Each kernel frame")
COLOURS = {"stock": "#999", "patched": "#1f77b4"}
WIDTH, LABEL_WIDTH, LONGEST_BAR, LINE = 560, 90, 390, 14


def _lines(boards: dict[str, dict[str, Costs]]) -> Iterator[str]:
    yield '<text y="11">Guest instructions on QEMU, not time on silicon. Grey is stock.</text>'
    for row in ROWS:
        bars = [(board, kernel, columns[kernel][row]) for board, columns in boards.items()
                for kernel in COLOURS if row in columns[kernel]]
        scale = LONGEST_BAR / max([1, *(cost for _, _, cost in bars if cost)])
        if bars:
            yield from ("", f'<text y="11" font-weight="bold">{escape(row)}</text>')
        for board, kernel, cost in bars:
            width = (cost or 0) * scale
            yield (f'<text y="11">{board if kernel == "stock" else ""}</text>'
                   f'<rect x="{LABEL_WIDTH}" y="1" width="{width:.0f}" height="{LINE - 2}" '
                   f'fill="{COLOURS[kernel]}"/><text x="{LABEL_WIDTH + width + 4:.0f}" y="11">'
                   f'{"no chain" if cost is None else round(cost)}</text>')


def draw(boards: dict[str, dict[str, Costs]]) -> str:
    lines = [f'<g transform="translate(4 {number * LINE})">{line}</g>\n'
             for number, line in enumerate(_lines(boards))]
    return (f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{len(lines) * LINE}" '
            'font-family="sans-serif" font-size="11">\n'
            f'<rect width="100%" height="100%" fill="white"/>\n{"".join(lines)}</svg>\n')
