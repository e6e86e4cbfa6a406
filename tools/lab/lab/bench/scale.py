# SPDX-License-Identifier: GPL-2.0
"""What a sample with -g costs in programs of many shapes, once the kernel knows their code."""
from ..boards import Target
from ..limits import Figures
from . import script

# bench/call_tree.c has the arguments. Each does the same work, and the first is the yardstick.
WORKLOADS = {
    "One process": "/bench/small-text program 0 60000",
    "200 processes": "/bench/small-text processes 200 300",
    "500 libraries": "/bench/small-text libraries 500 60000",
    "4 MB of text": "/bench/large-text program 0 60000",
    "Anonymous text": "/bench/small-text anonymous 0 60000",
}
ROWS = [f"{name}, each warm sample" for name in WORKLOADS]
# The runs that warm the caches are sampled densely, which needs the throttle off. Large text
# needs some 20,000 samples, and a sample in a task that is reading code does not count.
WARM_UP = {"500 libraries": 2, "4 MB of text": 4}

# The kernel forgets its rules a second after the last event with call chains, so a dummy event
# stays open. Stock Linux has no rules to learn, and only runs the workload once, because the
# first run is slower than the others.
WARM = """perf record -q -g -e dummy -o /dev/null sleep 1000 &
for n in $(seq {runs}); do perf record -q -g -c 30011 -o /dev/null {work}; done"""
# The whole system is sampled, because on some CPUs each exit of a task with events waits for
# grace periods.
RECORD = """set -e; cd /tmp; sysctl -qw kernel.perf_cpu_time_max_percent=0
{warm}
/bench/timed alone sh -ec '{work}; echo >&2'
perf record -q -a -g /bench/timed sampled sh -ec '{work}; echo >&2'
echo samples $(perf report --stats | awk '$1 == "SAMPLE" {{ print $3; exit }}')"""


def _cost(target: Target, name: str) -> float:
    work = WORKLOADS[name]
    warm = WARM.format(work=work, runs=WARM_UP.get(name, 1)) if target.kernel == "patched" else work
    found = script.numbers(script.run(target, RECORD.format(work=work, warm=warm)))
    return (found["sampled1"] - found["alone1"]) / found["samples"]


def each_sample(target: Target) -> Figures:
    return {row: _cost(target, name) for row, name in zip(ROWS, WORKLOADS)}
