# SPDX-License-Identifier: GPL-2.0
"""make bench: what sampling costs, in guest instructions, stock beside patched."""
from dataclasses import replace

from . import LabError, guest, userspace
from .boards import Target

EXTRA_DEPTH = 32
USER_RUNS, KERNEL_RUNS = 3, 2
MOST_FOR_A_FRAME = 130
RECORDS = "-records"
# One for each driver, for when no board is named.
BOARDS = ("cortex-a15", "arm1176", "xscale1", "xscale2", "24k", "la464", "ck860")

Costs = dict[str, float | None]


def _layouts(target: Target) -> list[str]:
    """One that is built for a Cortex does not run on an ARM11."""
    return [line.split()[0] for line in target.board.arch.layouts.strip().splitlines()
            if "cortex" not in line or "cortex" in target.board.name]


def _chains(target: Target) -> list[str]:
    """With no frame pointer, with each kind, and then with the kernel not reading the code."""
    by_records = _layouts(target) if target.board.arch.frame_pointer_cflags else []
    return ["plain", *_layouts(target), *(layout + RECORDS for layout in by_records)]


def _measure(target: Target) -> Costs:
    """By row. A cost is None where the chains are not whole, as it then means nothing."""
    script = (f"kernel=yes; for name in {' '.join(_chains(target))}; do case $name in *{RECORDS}) "
              "sysctl -eqw kernel.perf_event_code_walk=0; esac; "
              f'/bench/${{name%{RECORDS}}} $kernel | sed "s|^|$name |"; kernel=; done')
    text = guest.run(target, guest.Job(script.encode(),
                                       programs=[userspace.bench(target.board.arch)])).check().text
    runs = {(layout, run): (float(cost), float(frames))
            for layout, run, cost, frames in map(str.split, text.splitlines())}
    if len(runs) != USER_RUNS * len(_chains(target)) + KERNEL_RUNS:
        raise LabError(f"{target} cannot sample cycles")

    costs: Costs = {"A flat sample": runs["plain", "flat"][0]}
    for layout in _chains(target):
        (flat, _), (shallow, few), (deep, many) = (runs[layout, run]
                                                   for run in ("flat", "shallow", "deep"))
        whole = abs(many - few - EXTRA_DEPTH) < 0.1
        frame = (deep - shallow) / EXTRA_DEPTH
        costs[f"Each {layout} frame"] = frame if whole else None
        once = shallow - flat - few * frame
        costs[f"  and once for each {layout} chain"] = once if whole else None

    (flat, _), (chain, frames) = runs["plain", "kernel-flat"], runs["plain", "kernel"]
    costs["A kernel chain in a system call"] = chain - flat
    costs["  and its mean number of frames"] = frames
    return costs


def run(target: Target) -> None:
    target = replace(target, cpus=1)
    stock, patched = (_measure(replace(target, kernel=kernel)) for kernel in ("stock", "patched"))
    print(f"Guest instructions on QEMU, not time on silicon: {replace(target, kernel='patched')}\n")
    print(f"{'':46}{'stock':>10}{'patched':>10}")
    for row in patched:
        cells = ("no chain" if cost is None else f"{cost:.{int(cost < 20)}f}"
                 for cost in (stock[row], patched[row]))
        print(f"{row:46}" + "".join(f"{cell:>10}" for cell in cells))
    print()

    limits = {"A flat sample": stock["A flat sample"]}
    for layout in _chains(target):
        limits[f"Each {layout} frame"] = (stock[f"Each {_layouts(target)[0]} frame"]
                                          if layout.endswith(RECORDS) else MOST_FOR_A_FRAME)
    for row, limit in limits.items():
        cost = patched[row]
        if cost is None or (limit is not None and cost > limit):
            raise LabError(f"over target: '{row}' must be whole and cost no more than {limit}")
