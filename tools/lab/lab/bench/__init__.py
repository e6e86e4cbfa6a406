# SPDX-License-Identifier: GPL-2.0
"""make bench: what counting and sampling cost, in guest instructions, stock beside patched."""
import json
from dataclasses import replace
from pathlib import Path

from .. import LabError
from ..boards import KERNELS, Target
from . import chart, measure, targets, trace
from .measure import Costs

# One for each driver, for when no board is named.
BOARDS = ("cortex-a15", "arm1176", "xscale1", "xscale2", "24k", "la464", "ck860", "x86-64")
NOT_SILICON = "Guest instructions on QEMU, not time on silicon"


def _cell(cost: float | None) -> str:
    return "no chain" if cost is None else f"{cost:.{(cost < 20) + (cost < 2)}f}"


def _compare(target: Target) -> dict[str, Costs]:
    kernels = {kernel: replace(target, kernel=kernel) for kernel in reversed(KERNELS)}
    if "with-reg" in target.board.irqs() and target.irq == "default":
        kernels["stock"] = replace(kernels["stock"], irq="with-reg")
    if not target.board.has_pmu:
        kernels = {"ORC": replace(target, kernel="stock", config="orc"), **kernels}
    return {name: measure.costs(choice) for name, choice in kernels.items()}


def _show(target: Target, columns: dict[str, Costs]) -> list[str]:
    """Returns the rows that are over their targets."""
    limits, over = targets.limits(target, columns), []
    print(f"{NOT_SILICON}: {target}\n")
    print(f"{'':46}" + "".join(f"{name:>10}" for name in [*columns, "at most"]))
    for row, cost in columns["patched"].items():
        cells = [_cell(costs[row]) for costs in columns.values()]
        if row in limits:
            cells.append(_cell(limits[row]))
            if cost is None or cost > limits[row]:
                cells.append("over")
                over.append(f"{target.board.name}: {row}")
        print(f"{row:46}" + "".join(f"{cell:>10}" for cell in cells))
    print(flush=True)
    return over


def run(choices: list[Target], out: Path) -> None:
    boards, over = {}, []
    for choice in choices:
        target = replace(choice, cpus=1, kernel=KERNELS[0])
        boards[target.board.name] = _compare(target)
        over += _show(target, boards[target.board.name])

    out.mkdir(parents=True, exist_ok=True)
    (out / "costs.json").write_text(json.dumps(
        {"unit": NOT_SILICON, "linux": choices[0].linux, "boards": boards}, indent=1) + "\n")
    (out / "costs.svg").write_text(chart.draw(boards))
    print(out / "costs.json", out / "costs.svg", sep="\n")
    if over:
        raise LabError(f"over target: {'; '.join(over)}")


def attribute(target: Target, name: str) -> None:
    if name not in measure.RUNS:
        raise LabError(f"unknown SAMPLE '{name}': choose from {' '.join(measure.RUNS)}")

    sample, = measure.samples(replace(target, cpus=1), {measure.PLAIN: (name,)}).values()
    print(f"{NOT_SILICON}: {target}\n{sample.instructions:.0f} for a sample with "
          f"{sample.frames:.1f} frames. The interrupt's entry and exit are not listed.\n")
    trace.show(sample.parts)
