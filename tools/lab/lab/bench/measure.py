# SPDX-License-Identifier: GPL-2.0
"""Runs the benchmarks on one kernel."""
import re
from dataclasses import dataclass
from statistics import median

from .. import LAB, LabError, guest, userspace
from ..boards import Target
from . import trace

PLAIN, RECORDS = "plain", "-records"
USER_RUNS = ("flat", "shallow", "deep")
KERNEL_RUNS = ("kernel-flat", "kernel-short", "kernel")
RUNS = (*USER_RUNS, "deepest", "narrow", "wide", *KERNEL_RUNS)
# The runs deep and deepest have so many frames more than shallow.
DEEP, DEEPEST = 32, 120
# With more events than counters, a switch's cost depends on whose turn it is, so no turn may end.
COUNTING = """for pmu in /sys/bus/event_source/devices/*; do
    echo 2000 >$pmu/perf_event_mux_interval_ms
done
/bench/count
"""
# Each pcall makes Lua's chains three frames deeper, and the target is for up to 24.
WHOLE_PROFILE = """set -e; cd /tmp; echo 0 >/proc/sys/kernel/randomize_va_space
echo 'local stretches = { table.unpack(arg) }
    arg[0] = "/share/workload.lua"
    for _, passes in ipairs(stretches) do
        for _ = 1, tonumber(passes) do assert(select(3, pcall(pcall, pcall, dofile, arg[0]))) end
        io.stderr:write(".")
    end' >passes.lua
task() { echo $1 $(shift; perf stat -x, -e task-clock "$@" 2>&1 >/dev/null | cut -d, -f1,2); }
record="perf record -q -N -B -e cycles -c 1000000"
/bench/timed alone lua passes.lua 3 4
$record -g /bench/timed sampled lua passes.lua 3 9 4
echo depth $(perf script -F ip | awk 'NF { n++ } !NF { s++ } END { print n / s }')
# Or stock Linux warns of a stack dump that ends at the top of memory.
echo 2 >/proc/sys/kernel/randomize_va_space
task lua lua /share/workload.lua
for mode in fp dwarf; do
    task record-$mode $record --call-graph $mode lua /share/workload.lua
    task report-$mode perf report --stdio --no-inline
    echo bytes-$mode $(wc -c <perf.data)
done"""

# By row. A cost is None where the chains are not whole, as it then means nothing.
Costs = dict[str, float | None]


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
    script = ["set -e; sysctl -qw kernel.perf_cpu_time_max_percent=0"]
    for build, runs in plan.items():
        if build.endswith(RECORDS) and target.kernel == "patched":
            script.append("sysctl -qw kernel.perf_event_code_walk=0")
        script.append(f"/bench/{build.removesuffix(RECORDS)} {' '.join(runs)}")
    outcome = guest.run(target, guest.Job(
        "\n".join(script).encode(), programs=[userspace.bench(target.board.arch)],
        trace_options=trace.device(target, guest.TRACE), on_console=guest.to_stderr))
    if outcome.status and not outcome.trouble:
        raise LabError(f"{target} cannot sample cycles")

    lines = [line.split() for line in outcome.check().text.splitlines()]
    # Each run comes after one that fills the caches.
    parts = trace.attribute(target, outcome.trace,
                            [int(line[field]) for line in lines for field in (5, 4)])[1::2]
    keys = [(build, run) for build, runs in plan.items() for run in runs]
    return {key: Sample(float(line[1]), float(line[2]), float(line[3]), part)
            for key, line, part in zip(keys, lines, parts, strict=True)}


def _frame(shallow: Sample, deep: Sample, frames: int) -> float | None:
    whole = abs(deep.frames - shallow.frames - frames) < 0.1
    return (deep.instructions - shallow.instructions) / frames if whole else None


def _user_rows(build: str, flat: Sample, shallow: Sample, deep: Sample) -> Costs:
    frame = _frame(shallow, deep, DEEP)
    return {f"Each {build} frame": frame,
            f"Each {build} frame, memory reads": frame and (deep.reads - shallow.reads) / DEEP,
            f"Once for each {build} chain":
            frame and shallow.instructions - flat.instructions - shallow.frames * frame}


def _kernel_rows(flat: Sample, short: Sample, whole: Sample) -> Costs:
    more = whole.frames - short.frames or None
    return {"A kernel chain": whole.instructions - flat.instructions,
            "A kernel chain, frames": whole.frames,
            "Each kernel frame": more and (whole.instructions - short.instructions) / more,
            "Each kernel frame, memory reads": more and (whole.reads - short.reads) / more}


def _sampling(target: Target) -> Costs:
    if not target.board.has_pmu:
        return _kernel_rows(*samples(target, {PLAIN: KERNEL_RUNS}).values())

    runs = samples(target, {PLAIN: RUNS, **dict.fromkeys(_chains(target), USER_RUNS)})
    flat = runs[PLAIN, "flat"]
    costs: Costs = {"A flat sample": flat.instructions,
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


def _figures(target: Target, script: str) -> dict[str, float]:
    arch = target.board.arch
    # With constants for its seeds, Lua does the same work each time.
    lua = userspace.lua(arch, "steady", f"{arch.compiler} -Wl,-X -include stdlib.h "
                                        "-Dluai_makeseed=sizeof -Dl_randomizePivot=rand")
    outcome = guest.run(target, guest.Job(
        script.encode(), share=LAB / "profile", on_console=guest.to_stderr,
        programs=[userspace.bench(arch), lua]))
    # On MIPS, stock Linux warns once of the registers that DWARF asks for.
    if target.kernel == "stock" and "perf_reg_value" in outcome.trouble:
        outcome.trouble = ""
    text = outcome.check().text
    return {name: float(number) * (1e6 if unit else 1) for name, number, unit in
            re.findall(r"^(\S+) ([\d.]+)(,msec)?", text, re.MULTILINE)}


def _counting_and_lua(target: Target) -> Costs:
    figures = _figures(target, COUNTING + WHOLE_PROFILE)
    costs: Costs = {"Four events, a switch out and in": figures["switch"],
                    "Reading a count": figures["read"],
                    "Lua with -g, frames": figures["depth"],
                    "Lua with -g, percent slower at first":
                    100 * (figures["sampled1"] / figures["alone1"] - 1),
                    "Lua with -g, percent slower":
                    100 * (figures["sampled3"] / figures["alone2"] - 1)}
    for mode, option in (("fp", "-g"), ("dwarf", "dwarf")):
        added = figures[f"record-{mode}"] - figures["lua"] + figures[f"report-{mode}"]
        costs[f"Record and report with {option}, millions"] = added / 1e6
        costs[f"Record and report with {option}, KB of data"] = figures[f"bytes-{mode}"] / 1024
    return costs


def costs(target: Target) -> Costs:
    return _sampling(target) | (_counting_and_lua(target) if target.board.has_pmu else {})
