# SPDX-License-Identifier: GPL-2.0
"""Kernel call chains on x86-64, beside those of the kernel's own unwinder."""
import re

from board_checks import BoardTest, chains
from lab import boards, kernel
from support import BASE, CHAINS

BOARD = "x86-64"
LOAD = "for i in {passes}; do find /sys/devices /proc/1 | wc & done >/dev/null 2>&1; wait"
COMPARE = """
    address() {{ awk -v name=$1 '$3 == name {{ print "0x" $1 }}' /proc/kallsyms; }}
    cd /sys/kernel/tracing; {tracing}
    insmod /share/compare-chains.ko walker=$(address perf_callchain_kernel) \\
        watched=$(address iterate_dir)
    {load}
    echo 1 >/sys/module/compare_chains/parameters/stop; dmesg"""


class KernelChains(BoardTest):
    def compare(self, tracing, passes, least):
        modules = kernel.build(boards.load(BOARD).arch, BASE, "patched", "default") / "modules"
        text = self.output(COMPARE.format(tracing=tracing, load=LOAD.format(passes=passes)),
                           BOARD=BOARD, CPUS=2, SHARE=modules)
        totals = re.findall(r"compared (\w+) (\d+) (\d+) (\d+)", text)
        self.assertEqual([total[0] for total in totals], ["timer", "nmi", "breakpoint"])
        for source, *numbers in totals:
            compared, frames, different = map(int, numbers)
            print(f"# {source}: {different} of {compared} chains differ, {frames} frames")
            self.assertGreater(compared, least)
            self.assertGreater(frames, 5 * compared)
            self.assertLessEqual(different, compared // 1000,
                                 "\n".join(re.findall("difference .*", text)))

    def test_same_as_the_unwinder(self):
        self.compare("", "$(seq 80)", 500)

    def test_same_under_the_graph_tracer_and_a_return_probe(self):
        self.compare("echo 'r __x64_sys_getdents64' >kprobe_events; echo 1 >events/kprobes/enable;"
                     "echo function_graph >current_tracer", "1 2", 50)

    def test_tracepoint_in_a_kernel_thread(self):
        found = chains(self.output(
            f"perf record -q -a -g -e sched:sched_switch sleep 2; {CHAINS}", BOARD=BOARD))
        self.assertRegex("\n".join(found),
                         r"(?m)^__schedule schedule .*kthread ret_from_fork ret_from_fork_asm$")
