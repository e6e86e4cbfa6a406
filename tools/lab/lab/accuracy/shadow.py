# SPDX-License-Identifier: GPL-2.0
"""Sampled call chains beside the shadow call stacks that QEMU keeps."""
import struct
from collections import Counter
from dataclasses import dataclass, field

from .. import kernel
from ..boards import Target
from . import go_tables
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
GO_STACK_BYTES = 8192
NOT_JUDGED = "not judged"
ANONYMOUS = "//anon"
# The values of "judge" in programs.ini
GO, TRACES = "go", "traces"

# Each frame with the slack that its address has, and how many reach down to main
Truth = tuple[list[tuple[int, int]], int]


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
    # By the names in /sys/kernel/perf_code_walk
    endings: Counter[str] = field(default_factory=Counter)

    @property
    def judged(self) -> int:
        return self.counts.total() - self.counts[NOT_JUDGED]

    def share(self, verdict: str) -> float:
        return self.counts[verdict] / max(self.judged, 1)

    @property
    def share_at_root(self) -> float:
        """Of the chains, as the kernel has counted them"""
        return self.endings["ended_at_root"] / max(self.endings.total(), 1)

    def add(self, other: "Verdicts") -> None:
        self.counts += other.counts
        self.frames += other.frames
        self.walks += other.walks
        self.endings += other.endings


def device(target: Target, log: str, for_go: bool = False) -> list[str]:
    """QEMU's options."""
    addresses = {name: address for address, name in kernel.functions(target)}
    hooks = HOOKS | {hook: name for hook, name in WALK_HOOKS.items() if name in addresses}
    return ["-device", f"shadow-stacks,log={log},stack={GO_STACK_BYTES * for_go}," + ",".join(
        f"{hook}={addresses[name]:#x}" for hook, name in hooks.items())]


def _function(sample: Sample, address: int, files: dict[str, Elf]) -> tuple[int, str, int]:
    """Its start in its file, its name, and how far into it the address is."""
    name, offset = sample.place(address)
    # Debian's libraries have symbols only for what they export.
    if name not in files or name.startswith("/lib") or not files[name].has_symbols:
        return 0, "", 0
    inside = offset - files[name].text.offset + files[name].text.address
    start, function, _ = files[name].function_at(inside)
    return start, function, inside - start


def _is_inner_call(file: Elf, offset: int) -> bool:
    """Does the "teqne; bleq" end here by which ARM's libgcc goes to a part of the same function?"""
    test, call = struct.unpack_from("<II", file.content, offset - 8)
    return (test >> 20, call >> 24) == (0x113, 0x0b)


def _without_exits(words: list[str], sample: Sample) -> list[str]:
    """Leaves out calls from generated code to a stub of its own, and the stub's call."""
    def is_generated(word: str, part: int) -> bool:
        return sample.place(int(word.split(":")[part], 16))[0] == ANONYMOUS

    exits = [is_generated(word, 0) and is_generated(word, 1) for word in words]
    return [word for word, is_exit, is_in_exit in zip(words, exits, [*exits[1:], False])
            if not is_exit and not (is_in_exit and is_generated(word, 0))]


def _truth(line: str, sample: Sample, files: dict[str, Elf], how: str = "") -> Truth:
    _, pc, *words = line.split()
    if how == TRACES:
        words = _without_exits(words, sample)
    # Late in sigreturn(), the task already has the registers of the code that was interrupted.
    if words and sample.chain and words[0] == f"{sample.chain[0]:x}:0":
        pc = words.pop(0).partition(":")[0]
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


def _go_truth(line: str, sample: Sample, program: Elf) -> Truth | None:
    """The same from Go's tables. None if they end early, and the chain agrees up to there."""
    _, pc, link, stack = line.split(" ")
    tables, state = go_tables.of(program), (int(pc, 16), int(link, 16), bytes.fromhex(stack))
    callers, end = tables.callers(*state)
    if not end and sample.chain[1:len(callers) + 1] == callers:
        return None
    frames = [(int(pc, 16), SYSCALL_BYTES), *((caller, 0) for caller in callers)]
    # Go knows nothing beyond the start of a thread or of a signal handler.
    beyond = sample.chain[len(frames):] if end & go_tables.TOP_FRAME else []
    if end == go_tables.WRITES_SP:
        beyond = tables.callers_on_goroutine(*state)[len(callers):]
    return [*frames, *((ip, 0) for ip in beyond)], min(len(frames), MAX_STACK)


def judge(samples: list[Sample], log: list[str], program: str, files: dict[str, Elf],
          how: str = "") -> Verdicts:
    """Judges the samples of processes that have mapped a file whose name starts with program.

    A task has no user state in exec or exit, and while it is being given a new one.
    """
    verdicts = Verdicts()
    for sample, line in zip(samples, log, strict=True):
        if not any(mapping.file.startswith(program) for mapping in sample.mappings):
            continue
        found = line and (_go_truth(line, sample, files[program]) if how == GO else
                          _truth(line, sample, files, how))
        if not found:
            verdicts.counts[NOT_JUDGED] += 1
            continue

        truth, needed = found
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
