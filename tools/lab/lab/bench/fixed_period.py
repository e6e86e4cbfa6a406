# SPDX-License-Identifier: GPL-2.0
"""What counting costs, and what a profile of Lua costs at a low, fixed rate beside DWARF's."""
from ..boards import Target
from ..limits import Figures
from . import script

# With more events than counters, a switch's cost depends on whose turn it is, so no turn may end.
COUNTING = """for pmu in /sys/bus/event_source/devices/*; do
    echo 2000 >$pmu/perf_event_mux_interval_ms
done
/bench/count
"""
# Each pcall makes Lua's chains three frames deeper, and the goal is for up to 24.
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


def counting_and_lua(target: Target) -> Figures:
    outcome = script.run(target, COUNTING + WHOLE_PROFILE, [script.steady_lua(target)])
    # On MIPS, stock Linux warns once of the registers that DWARF asks for.
    if target.kernel == "stock" and "perf_reg_value" in outcome.trouble:
        outcome.trouble = ""
    found = script.numbers(outcome)
    costs: Figures = {"Four events, a switch out and in": found["switch"],
                      "Reading a count": found["read"],
                      "Lua with -g, frames": found["depth"],
                      "Lua with -g, percent slower at first":
                      100 * (found["sampled1"] / found["alone1"] - 1),
                      "Lua with -g, percent slower":
                      100 * (found["sampled3"] / found["alone2"] - 1)}
    for mode, option in (("fp", "-g"), ("dwarf", "dwarf")):
        added = found[f"record-{mode}"] - found["lua"] + found[f"report-{mode}"]
        costs[f"Record and report with {option}, millions"] = added / 1e6
        costs[f"Record and report with {option}, KB of data"] = found[f"bytes-{mode}"] / 1024
    return costs
