# SPDX-License-Identifier: GPL-2.0
"""Checks sampled kernel chains against the calls that objdump finds in vmlinux."""
import bisect
import re
import subprocess
from collections import defaultdict

from lab import root

ANYWHERE = "anywhere"


def _read(vmlinux):
    text = subprocess.run(root.command(["arm-linux-gnueabi-objdump", "-d", "--no-show-raw-insn",
                                        "-j", ".text", root.inside(vmlinux)]),
                          text=True, check=True, capture_output=True).stdout
    starts = {int(address, 16): name for address, name in re.findall(r"^(\w+) <(.*)>:", text, re.M)}
    order = sorted(starts)

    def function(address):
        return starts[order[bisect.bisect_right(order, address) - 1]]

    calls, jumps = {}, defaultdict(set)
    for address, op, target in re.findall(r"^(\w+):\t(b\w*)\t(\w+)", text, re.M):
        here, direct = int(address, 16), len(target) == 8
        if re.fullmatch("bl(..)?", op) and direct:
            calls[here + 4] = function(int(target, 16))
        elif direct:
            jumps[function(here)].add(function(int(target, 16)))
        elif op.startswith("bx") and target != "lr":
            jumps[function(here)].add(ANYWHERE)
    # Assembly functions can run on into the next.
    runs_on = r"^(\w+):\t(?!b\t|bx\t|pop\t|\.word|ldm).*\n\n(\w+) <"
    for before, after in re.findall(runs_on, text, re.M):
        jumps[function(int(before, 16))].add(starts[int(after, 16)])
    return function, calls, jumps, order[0]


def _tail_calls_reach(jumps, start, goal):
    seen, work = set(), [start]
    while work:
        if (name := work.pop()) not in seen:
            seen.add(name)
            work += jumps[name]
    return goal in seen or ANYWHERE in seen


def judge(kernel, samples):
    """The number of direct calls in the chains, and those that cannot lead to their callee."""
    function, calls, jumps, text_start = _read(kernel / "vmlinux")
    edges, wrong = 0, []
    for sample in samples.split("\n\n"):
        chain = [ip for word in sample.split() if (ip := int(word, 16)) >= text_start]
        for callee, caller in zip(chain, chain[1:]):
            # After an exception comes the interrupted instruction, which called nothing.
            if caller in calls and not function(callee).endswith("_svc"):
                edges += 1
                if not _tail_calls_reach(jumps, calls[caller], function(callee)):
                    wrong.append(f"{callee:x} in {function(callee)} <- {function(caller)}")
    return edges, wrong
