# SPDX-License-Identifier: GPL-2.0
"""make bench: what sampling costs, in guest instructions, stock beside patched."""
from dataclasses import replace

from . import LabError, guest, userspace
from .boards import Target

SCRIPT = b'for layout in /bench/*; do "$layout" | sed "s|^|${layout##*/} |"; done'
EXTRA_DEPTH = 32
RUNS = 5
# One of each architecture, for when no board is named.
BOARDS = ("cortex-a15", "24k")

Costs = dict[str, float | None]


def _layouts(target: Target) -> list[str]:
    return [line.split()[0] for line in target.board.arch.layouts.strip().splitlines()]


def _measure(target: Target) -> Costs:
    """By row. A cost is None where the chains are not whole, as it then means nothing."""
    text = guest.run(target, guest.Job(SCRIPT, programs=[userspace.bench(target.board.arch)])
                     ).check().text
    runs = {(layout, run): (float(cost), float(frames))
            for layout, run, cost, frames in map(str.split, text.splitlines())}
    if len(runs) != RUNS * len(_layouts(target)):
        raise LabError(f"{target} cannot sample cycles")

    costs: Costs = {"A flat sample": runs[_layouts(target)[0], "flat"][0]}
    for layout in _layouts(target):
        (flat, _), (shallow, few), (deep, many) = (runs[layout, run]
                                                   for run in ("flat", "shallow", "deep"))
        whole = abs(many - few - EXTRA_DEPTH) < 0.1
        frame = (deep - shallow) / EXTRA_DEPTH
        costs[f"Each {layout} frame"] = frame if whole else None
        once = shallow - flat - few * frame
        costs[f"  and once for each {layout} chain"] = once if whole else None

    (flat, _), (chain, frames) = (runs[_layouts(target)[0], run]
                                  for run in ("kernel-flat", "kernel"))
    costs["A kernel chain in a system call"] = chain - flat
    costs["  and its mean number of frames"] = frames
    return costs


def run(target: Target) -> None:
    target = replace(target, cpus=1)
    stock, patched = (_measure(replace(target, kernel=kernel)) for kernel in ("stock", "patched"))
    print(f"Guest instructions on QEMU, not time on silicon: {replace(target, kernel='patched')}\n")
    print(f"{'':40}{'stock':>10}{'patched':>10}")
    for row in patched:
        cells = ("no chain" if cost is None else f"{cost:.{int(cost < 20)}f}"
                 for cost in (stock[row], patched[row]))
        print(f"{row:40}" + "".join(f"{cell:>10}" for cell in cells))
    print()

    limits = {"A flat sample": stock["A flat sample"]}
    if target.board.arch.frame_pointer_cflags:
        limits.update((f"Each {layout} frame", stock[f"Each {_layouts(target)[0]} frame"])
                      for layout in _layouts(target))
    for row, limit in limits.items():
        cost = patched[row]
        if cost is None or (limit is not None and cost > limit):
            raise LabError(f"over target: '{row}' must be whole and cost no more than stock")
