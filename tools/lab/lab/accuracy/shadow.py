# SPDX-License-Identifier: GPL-2.0
"""Sampled call chains beside the shadow call stacks that QEMU keeps."""
import struct
from collections import Counter
from dataclasses import dataclass, field

from .. import kernel
from ..boards import Target
from .elf import Elf
from .perf_data import Sample

HOOKS = {"switch": "__perf_event_task_sched_in", "fork": "wake_up_new_task",
         "exec": "begin_new_exec", "exit": "perf_event_exit_task",
         "signal": "signal_setup_done", "sample": "perf_output_sample"}
# For the cost of a user chain, and for samples that wait. A stock kernel has none of these.
WALK_HOOKS = {"walk-begin": "stack_walk_begin_user", "walk-end": "stack_walk_end_user",
              "save": "record_save", "finish": "record_write", "write": "write_here"}
MAX_STACK = 127
# The kernel moves the PC past a system call, or back to restart it.
SYSCALL_BYTES = 4


@dataclass(frozen=True)
class Failure:
    """The last frame that is right."""
    verdict: str
    where: str
    file: str
    offset: int


@dataclass(frozen=True)
class Walk:
    """What the interrupt has done for one chain, and whether a task has had to do the rest."""
    instructions: int
    has_waited: bool
    frames: int


@dataclass
class Verdicts:
    counts: Counter[str] = field(default_factory=Counter)
    failures: Counter[Failure] = field(default_factory=Counter)
    frames: int = 0
    walks: list[Walk] = field(default_factory=list)

    @property
    def judged(self) -> int:
        return self.counts.total() - self.counts["no user state"]

    def share(self, verdict: str) -> float:
        return self.counts[verdict] / max(self.judged, 1)

    def add(self, other: "Verdicts") -> None:
        self.counts += other.counts
        self.frames += other.frames
        self.walks += other.walks


def device(target: Target, log: str) -> list[str]:
    """QEMU's options."""
    addresses = {name: address for address, name in kernel.functions(target)}
    hooks = HOOKS | {hook: name for hook, name in WALK_HOOKS.items() if name in addresses}
    return ["-device", f"shadow-stacks,log={log}," + ",".join(
        f"{hook}={addresses[name]:#x}" for hook, name in hooks.items())]


def _function(sample: Sample, address: int, files: dict[str, Elf]) -> tuple[int, str, int]:
    """Its start in its file, its name, and how far into it the address is."""
    name, offset = sample.place(address)
    # Debian's libraries have symbols only for what they export.
    if not name.startswith("/corpus/") or not files[name].has_symbols:
        return 0, "", 0
    inside = offset - files[name].text.offset + files[name].text.address
    start, function, _ = files[name].function_at(inside)
    return start, function, inside - start


def _is_inner_call(file: Elf, offset: int) -> bool:
    """Does the "teqne; bleq" end here by which ARM's libgcc goes to a part of the same function?"""
    test, call = struct.unpack_from("<II", file.content, offset - 8)
    return (test >> 20, call >> 24) == (0x113, 0x0b)


def _truth(line: str, sample: Sample, files: dict[str, Elf]) -> tuple[list[tuple[int, int]], int]:
    """Each frame with the slack that its address has, and how many reach down to main."""
    _, pc, *words = line.split()
    frames, needed = [(int(pc, 16), SYSCALL_BYTES)], len(words) + 1
    for word in words:
        back, callee = (int(number, 16) for number in word.split(":"))
        start, name, distance = _function(sample, callee, files)
        file, offset = sample.place(back)
        # A library has no symbols to show it.
        if file in files and _is_inner_call(files[file], offset):
            continue
        # In Thumb-1 a call to a place inside the same function is a long jump.
        if not (distance and start == _function(sample, back - 1, files)[0]):
            frames.append((back, 0 if callee else SYSCALL_BYTES))
        if name == "main" and not distance:
            needed = len(frames) - 1
    return frames, min(needed, len(frames), MAX_STACK)


def judge(samples: list[Sample], log: list[str], program: str, files: dict[str, Elf]) -> Verdicts:
    """A task has no user state in exec or exit, and while it is being given a new one."""
    verdicts = Verdicts()
    for sample, line in zip(samples, log, strict=True):
        if not any(mapping.file == program for mapping in sample.mappings):
            continue
        if not line:
            verdicts.counts["no user state"] += 1
            continue

        truth, needed = _truth(line, sample, files)
        right = next((index for index, (ip, (true, slack)) in enumerate(zip(sample.chain, truth))
                      if abs(ip - true) > slack), min(len(sample.chain), len(truth)))
        verdict = "wrong" if right < len(sample.chain) else "short" if right < needed else "exact"
        verdicts.counts[verdict] += 1
        verdicts.frames += len(truth)
        instructions, has_waited = map(int, line.partition(" ")[0].split(":"))
        if instructions and sample.chain:
            verdicts.walks.append(Walk(instructions, bool(has_waited), len(sample.chain)))
        if verdict != "exact" and sample.chain:
            verdicts.failures[Failure(verdict, "call" if right > 1 else "sample",
                                      *sample.place(sample.chain[max(right - 1, 0)]))] += 1
    return verdicts
