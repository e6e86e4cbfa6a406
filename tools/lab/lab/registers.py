# SPDX-License-Identifier: GPL-2.0
"""make registers: what the stock and the patched driver write to the PMU for the same events."""
import re
from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import product

from . import LabError, guest, userspace
from .boards import Target

HARDWARE, CACHE, RAW = 0, 3, 4
GENERIC = ("cycles instructions cache-references cache-misses branches branch-misses bus-cycles "
           "stalled-cycles-frontend stalled-cycles-backend ref-cycles").split()
UNITS = "L1-dcache L1-icache LLC dTLB iTLB branch node".split()
MODES = {"a": "", "u": ":u", "k": ":k"}
# Each event has a period of its own, by which the trace tells whose a counter is.
FIRST_PERIOD, PERIOD_STEP = 10 ** 9, 100003
# Periods are below 2^31, and every counter overflows at a multiple of that.
PERIOD_MASK = 2 ** 31 - 1
# By architecture, the bits of a traced control value that set a counter going.
STARTING_BITS = {"arm": 0x1, "csky": 0x1, "loongarch": 0xf0000, "mips": 0xf}
UNTRACED = "cortex"
NO_STOCK_DRIVER = "arm11mpcore"
# What may differ: the board, the event, the stock and the patched answer, and why.
KNOWN = (
    ("arm11.6", "cycles|rff", r"0: 0x1 from \w+", r"0: 0x1 from \w+, 1: 0xff01 .*, 2: 0xff01 .*",
     "ordinary counters count cycles too"),
    ("xscale2", "cycles|rfe", r"0: 0x1 from \w+, 3: 0xfe01 .*, 4: 0xfe01 .*", r"0: 0x1 from \w+",
     "stock also starts counters on 0xfe, which is no event"),
    ("arm11.6|xscale.", r".*:[uk]", "EINVAL", "ENOENT",
     "the PMU has no mode filter, and perf falls back to its software clock only on ENOENT"),
    ("la464", r".*-(accesses|misses)", r"(\d: 0x1f0000 from \w+(, )?){4}", "ENOENT",
     "stock counts cycles for an event that the CPU lacks"),
)


@dataclass(frozen=True)
class Event:
    name: str
    type: int
    config: int
    mode: str = "a"
    cpu: int = 0

    def __str__(self) -> str:
        return f"CPU{self.cpu} {self.name}{MODES[self.mode]}"


def _events(target: Target) -> list[Event]:
    events = [Event(name, HARDWARE, config, mode)
              for (config, name), mode in product(enumerate(GENERIC), MODES)]
    events += [Event(f"{unit}-{op}-{result}", CACHE, u | o << 8 | r << 16)
               for (u, unit), (o, op), (r, result) in product(
                   enumerate(UNITS), enumerate(("load", "store", "prefetch")),
                   enumerate(("accesses", "misses")))]
    # On C-SKY the stock driver would read outside its table for any higher one.
    raw = range(32) if target.board.arch.linux == "csky" else (*range(256), 0x102, 0x8001)
    events += [Event(f"r{config:x}", RAW, config) for config in raw]
    return [replace(event, cpu=cpu) for cpu in range(target.cpus) for event in events]


def _started(trace: str, starting_bits: int) -> dict[int, set[str]]:
    """By period, each counter that began to count from it, with both its registers."""
    counts: dict[str, int] = {}
    started = defaultdict(set)
    for register, counter, text in re.findall(r"lab_pmu_write (\w+) (\d+) (\w+)", trace):
        value = int(text, 16)
        if register == "count":
            counts[counter] = value
        elif value & starting_bits and counter in counts:
            count = counts.pop(counter)
            started[-count & PERIOD_MASK].add(f"{counter}: {value:#x} from {count:#x}")
    return started


def programmed(target: Target) -> dict[Event, str]:
    events = _events(target)
    periods = range(FIRST_PERIOD, FIRST_PERIOD + len(events) * PERIOD_STEP, PERIOD_STEP)
    lines = "".join(f"{event.cpu} {event.type} {event.config} {event.mode} {period}\n"
                    for event, period in zip(events, periods))
    tracing = ("-trace", "lab_pmu_write", "-D", guest.TRACE)
    outcome = guest.run(target, guest.Job(f"open-events <<END\n{lines}END\n".encode(),
                                          programs=[userspace.open_events(target.board.arch)],
                                          trace_options=tracing)).check()
    started = _started(outcome.trace, STARTING_BITS[target.board.arch.linux])
    if not started:
        raise LabError(f"{target} wrote to no counter")
    return {event: answer if answer != "ok" else ", ".join(sorted(started[period])) or "never runs"
            for event, period, answer in zip(events, periods, outcome.text.split(), strict=True)}


def _reason(*found: str) -> str:
    return next((reason for *patterns, reason in KNOWN
                 if all(map(re.fullmatch, patterns, found))), "")


def run(target: Target) -> None:
    name = target.board.name
    if name.startswith(UNTRACED):
        raise LabError(f"the model of {name} has no register trace; try BOARD=24k")
    if name == NO_STOCK_DRIVER:
        raise LabError(f"stock Linux has no driver for {name}; try BOARD=arm1176")

    stock, patched = (programmed(replace(target, kernel=kernel)) for kernel in ("stock", "patched"))
    reasons = {event: _reason(name, event.name + MODES[event.mode], stock[event], patched[event])
               for event in stock if stock[event] != patched[event]}
    print(f"On QEMU, each counter's control and first count: {replace(target, kernel='patched')}\n")
    for event in stock:
        print(f"{event!s:40}{patched[event]}")
        if event in reasons:
            print(f"{'  but stock has':40}{stock[event]}\n  {reasons[event] or 'UNEXPLAINED'}")
    print(f"\n{len(stock) - len(reasons)} events are the same, {len(reasons)} differ")
    if not all(reasons.values()):
        raise LabError("the two drivers program different values, and nothing explains it")
