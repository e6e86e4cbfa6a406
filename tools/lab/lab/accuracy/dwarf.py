# SPDX-License-Identifier: GPL-2.0
"""perf record -g beside --call-graph dwarf, on one program at one rate, unthrottled."""
import re
from dataclasses import dataclass

from ..boards import Target
from . import corpus, recording, shadow
from .corpus import Build, Program
from .perf_data import Sample

# DWARF's samples would fill the guest's memory at the usual rate.
PERIOD = 200003
DEPTH = 16
# A nanosecond of a task's time is one instruction.
PROFILE = """{no_throttle}
timed() {{ perf stat -x, -e task-clock --append -o /out/$name.times "$@" >/dev/null; }}
timed -- "$@"
timed -- {record} -c {period} {option} -- "$@"
timed -- perf report -i /out/$name.data --stdio --no-inline
perf script -i /out/$name.data -F tid,ip,dso --no-inline >/out/$name.chains"""


@dataclass
class Cost:
    verdicts: shadow.Verdicts
    sample_bytes: int
    instructions: float


def _read_chain(text: str, sample: Sample) -> list[int]:
    """perf script gives offsets in files, and for a caller that of the call's last byte."""
    chain: list[int] = []
    for offset, file in re.findall(r"^\s+(\w+) \((.*)\)$", text, re.MULTILINE):
        if not file.startswith("[kernel"):
            chain.append(sample.address_of(file, int(offset, 16)) + bool(chain) & ~1)
    return chain


def _measure(target: Target, build: Build, program: Program, option: str) -> Cost:
    """DWARF gets the files with their debug data."""
    is_dwarf = "dwarf" in option
    result, = recording.record(
        target, build, [program], files="full" if is_dwarf else "root",
        profile=PROFILE.format(no_throttle=recording.NO_THROTTLE, record=recording.RECORD,
                               period=PERIOD, option=option))
    if is_dwarf:
        chains = re.split(r"^ *\d+ *$", result.outputs["chains"], flags=re.MULTILINE)[1:]
        for sample, text in zip(result.samples, chains, strict=True):
            sample.chain = _read_chain(text, sample)

    plain, record, report = (
        float(time) * (1e6 if unit == "msec" else 1) for time, unit in
        re.findall(r"^([\d.]+),(\w*),task-clock", result.outputs["times"], re.MULTILINE))
    in_user_mode = [sample for sample in result.samples if not sample.in_kernel]
    nearest = min(in_user_mode, key=lambda sample: abs(len(sample.chain) - DEPTH))
    return Cost(shadow.judge(result.samples, result.log, program.path,
                             corpus.files(program, build)),
                nearest.size + (0 if is_dwarf else 8 * (DEPTH - len(nearest.chain))),
                record - plain + report)


def compare(target: Target, build: Build) -> tuple[Cost, Cost]:
    return (_measure(target, build, build.programs[0], "-g"),
            _measure(target, build, build.programs[0], "--call-graph dwarf"))
