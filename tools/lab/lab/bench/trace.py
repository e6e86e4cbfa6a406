# SPDX-License-Identifier: GPL-2.0
"""The instructions and memory reads of a sample, by kernel function, from QEMU's block trace."""
from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass, field

from .. import kernel
from ..boards import Target

ONE_IN = 23
INTERRUPT_HOOKS = ("irq_enter", "irq_enter_rcu", "irq_exit", "irq_exit_rcu")
# Where a driver hands a sample to perf. With a timer it is the second.
HANDOVERS = ("perf_event_overflow", "__perf_event_overflow")


@dataclass
class Attribution:
    """Sums over some samples. The driver's share is its handler, less the calls of perf."""
    samples: int = 0
    reads: list[int] = field(default_factory=list)
    driver: int = 0
    own: Counter[str] = field(default_factory=Counter)
    with_callees: Counter[str] = field(default_factory=Counter)


def device(target: Target, log: str) -> list[str]:
    """QEMU's options."""
    addresses = {name: address for address, name in kernel.functions(target)}
    hooks = [f"{name}={addresses[name]:#x}" for name in INTERRUPT_HOOKS]
    return ["-device", ",".join([f"block-trace,log={log},one-in={ONE_IN}", *hooks,
                                 f"sample={addresses['perf_output_sample']:#x}"])]


def _add(total: Attribution, blocks: list[str], functions: list[tuple[int, str]]) -> None:
    stack: list[str] = []
    total.reads.append(0)
    for block in blocks:
        pc, instructions, reads = block.split(":")
        start, name = functions[bisect_right(functions, (int(pc, 16), "~")) - 1]
        if name in stack:
            del stack[stack.index(name) + 1:]
        else:
            # Elsewhere than at its start, a function is jumped or returned to.
            stack[len(stack) - (start != int(pc, 16)):] = [name]

        total.reads[-1] += int(reads)
        total.own[name] += int(instructions)
        for caller in stack:
            total.with_callees[caller] += int(instructions)
        if any("pmu" in caller for caller in stack) and not {*stack} & {*HANDOVERS}:
            total.driver += int(instructions)
    total.samples += 1


def attribute(target: Target, log: str, samples: list[int]) -> list[Attribution]:
    """For runs with these numbers of samples, one after another."""
    functions = kernel.functions(target)
    firsts = [1 + sum(samples[:index]) for index in range(len(samples))]
    totals = [Attribution() for _ in samples]
    for line in log.splitlines():
        number, *blocks = line.split()
        _add(totals[bisect_right(firsts, int(number)) - 1], blocks, functions)
    return totals


def show(total: Attribution) -> None:
    print(f"{'its own':>9}{'with callees':>14}")
    for name, instructions in total.with_callees.most_common():
        if instructions >= total.samples:
            print(f"{total.own[name] / total.samples:9.0f}{instructions / total.samples:14.0f}"
                  f"  {name}")
