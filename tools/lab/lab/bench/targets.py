# SPDX-License-Identifier: GPL-2.0
"""What the series may cost."""
from ..boards import Target
from .measure import Costs, layouts

KERNEL_FRAME = "Each kernel frame"


def _times(factor: float, cost: float | None) -> float | None:
    return None if cost is None else factor * cost


def limits(target: Target, columns: dict[str, Costs]) -> dict[str, float]:
    """By row. There is none that would follow from a figure that stock Linux lacks."""
    stock, patched = columns["stock"], columns["patched"]
    if not target.board.has_pmu:
        return {KERNEL_FRAME: min((stock[KERNEL_FRAME] or 0) / 2,
                                  (columns["ORC"][KERNEL_FRAME] or 0) / 4)}

    shares = {"A flat sample": 1, "A flat sample, the driver's share": 0.7}
    if target.irq not in ("none", "dead", "no-node"):
        shares["Four events, a switch out and in"] = 1
    if target.board.arch.linux in ("arm", "mips"):
        shares[KERNEL_FRAME] = 0.5
    with_pointer = _times(0.5, stock[f"Each {layouts(target)[0]} frame"]) or 90
    found = {**{row: _times(share, stock[row]) for row, share in shares.items()},
             **{f"Each {layout} frame": with_pointer for layout in layouts(target)},
             "Each plain frame": 90,
             "Each plain frame, 32 to 120 deep": _times(1.25, patched["Each plain frame"]),
             "A sample of 100 hot functions": _times(1.5, patched["A sample of 10 hot functions"]),
             "Lua with -g, percent slower": 0.5}
    return {row: limit for row, limit in found.items() if limit is not None}
