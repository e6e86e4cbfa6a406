# SPDX-License-Identifier: GPL-2.0
"""The cost of each part of a sample, once the caches are warm and with the throttle off.

Only so can a frame's cost be found as the difference between two runs.
"""
from dataclasses import dataclass
from statistics import median

from .. import LabError, guest
from ..boards import Target
from ..limits import Figures
from . import script, trace

PLAIN, RECORDS = "plain", "-records"
USER_RUNS = ("flat", "shallow", "deep")
KERNEL_RUNS = ("kernel-flat", "kernel-short", "kernel", "module-shallow", "module-deep")
RUNS = (*USER_RUNS, "deepest", "narrow", "wide", *KERNEL_RUNS)
# A run that is called deep or deepest has so many frames more than its shallow one.
DEEP, DEEPEST = 32, 120


@dataclass
class Sample:
    """The mean of a run."""
    instructions: float
    frames: float
    size: float
    parts: trace.Attribution

    @property
    def reads(self) -> float:
        """A few samples share their interrupt with a tick."""
        return median(self.parts.reads)


def layouts(target: Target) -> list[str]:
    """One that is built for a Cortex does not run on an ARM11."""
    return [line.split()[0] for line in target.board.arch.layouts.strip().splitlines()
            if "cortex" not in line or "cortex" in target.board.name]


def _chains(target: Target) -> list[str]:
    """With each kind of frame pointer, and then with the kernel not reading the code."""
    by_records = layouts(target) if target.board.arch.frame_pointer_cflags else []
    return [*layouts(target), *(layout + RECORDS for layout in by_records)]


def samples(target: Target, plan: dict[str, tuple[str, ...]]) -> dict[tuple[str, str], Sample]:
    """plan: the runs for each build."""
    commands = ["set -e; sysctl -qw kernel.perf_cpu_time_max_percent=0", script.LOAD_MODULE]
    for build, runs in plan.items():
        if build.endswith(RECORDS) and target.kernel == "patched":
            commands.append("sysctl -qw kernel.perf_event_code_walk=0")
        commands.append(f"/bench/{build.removesuffix(RECORDS)} {' '.join(runs)}")
    outcome = script.run(target, "\n".join(commands),
                         trace_options=trace.device(target, guest.TRACE))
    if outcome.status and not outcome.trouble:
        guest.to_stderr(bytes(outcome.console))
        raise LabError(f"{target} cannot sample cycles")

    lines = [line.split() for line in outcome.check().text.splitlines()]
    # Each run comes after one that fills the caches.
    parts = trace.attribute(target, outcome.trace,
                            [int(line[field]) for line in lines for field in (5, 4)])[1::2]
    keys = [(build, run) for build, runs in plan.items() for run in runs]
    return {key: Sample(float(line[1]), float(line[2]), float(line[3]), part)
            for key, line, part in zip(keys, lines, parts, strict=True)}


def _frame(shallow: Sample, deep: Sample, frames: int) -> float | None:
    whole = abs(deep.frames - shallow.frames - frames) < 1
    return (deep.instructions - shallow.instructions) / frames if whole else None


def _user_rows(build: str, flat: Sample, shallow: Sample, deep: Sample) -> Figures:
    frame = _frame(shallow, deep, DEEP)
    return {f"Each {build} frame": frame,
            f"Each {build} frame, memory reads": frame and (deep.reads - shallow.reads) / DEEP,
            f"Once for each {build} chain":
            frame and shallow.instructions - flat.instructions - shallow.frames * frame}


def _kernel_rows(flat: Sample, short: Sample, whole: Sample, module_shallow: Sample,
                 module_deep: Sample) -> Figures:
    more = whole.frames - short.frames or None
    return {"A kernel chain": whole.instructions - flat.instructions,
            "A kernel chain, frames": whole.frames,
            "Each kernel frame": more and (whole.instructions - short.instructions) / more,
            "Each kernel frame, memory reads": more and (whole.reads - short.reads) / more,
            "Each kernel frame in a module": _frame(module_shallow, module_deep, DEEP)}


def sampling(target: Target) -> Figures:
    if not target.board.has_pmu:
        return _kernel_rows(*samples(target, {PLAIN: KERNEL_RUNS}).values())

    runs = samples(target, {PLAIN: RUNS, **dict.fromkeys(_chains(target), USER_RUNS)})
    flat = runs[PLAIN, "flat"]
    costs: Figures = {"A flat sample": flat.instructions,
                      "A flat sample, the driver's share": flat.parts.driver / flat.parts.samples,
                      "A flat sample, memory reads": flat.reads, "A flat sample, bytes": flat.size}
    for build in (PLAIN, *_chains(target)):
        costs |= _user_rows(build, *(runs[build, run] for run in USER_RUNS))

    far = _frame(runs[PLAIN, "deep"], runs[PLAIN, "deepest"], DEEPEST - DEEP)
    costs |= {"Each plain frame, 32 to 120 deep": far,
              "The deepest chain, frames": far and runs[PLAIN, "deepest"].frames,
              "A sample of 10 hot functions": far and runs[PLAIN, "narrow"].instructions,
              "A sample of 100 hot functions": far and runs[PLAIN, "wide"].instructions}
    return costs | _kernel_rows(*(runs[PLAIN, run] for run in KERNEL_RUNS))
