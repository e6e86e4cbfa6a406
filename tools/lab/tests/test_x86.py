# SPDX-License-Identifier: GPL-2.0
"""Kernel call chains on x86-64, beside those of the kernel's own unwinder."""
import re

from board_checks import BoardTest, built_modules, chains
from support import CHAINS

BOARD = "x86-64"
LOAD = """(sleep 1; touch /tmp/enough) &
    until [ -e /tmp/enough ]; do
        (for i in 1 2 3 4; do find /sys/devices /proc/1 | wc & done; wait) >/dev/null 2>&1
    done"""
COMPARE = """
    address() {{ awk -v name=$1 '$3 == name {{ print "0x" $1 }}' /proc/kallsyms; }}
    # The unwinder, unlike the walker, logs a complaint about each odd stack that an NMI finds.
    dmesg -n 4
    cd /sys/kernel/tracing; {tracing}
    insmod /share/compare-chains.ko walker=$(address perf_callchain_kernel) \\
        watched=$(address iterate_dir) trampoline=$(address return_to_handler)
    {load}
    echo 1 >/sys/module/compare_chains/parameters/stop; dmesg"""


class KernelChains(BoardTest):
    def compare(self, tracing):
        modules = built_modules(BOARD)
        text = self.output(COMPARE.format(tracing=tracing, load=LOAD), BOARD=BOARD, CPUS=2,
                           SHARE=modules)
        totals = re.findall(r"compared (\w+) (\d+) (\d+) (\d+) (\d+)", text)
        self.assertEqual([total[0] for total in totals], ["timer", "nmi", "breakpoint"])
        for source, *numbers in totals:
            compared, frames, different, resolved = map(int, numbers)
            print(f"# {source}: {different} of {compared} chains differ, {frames} frames, "
                  f"{resolved} of them a trampoline to the unwinder")
            print("".join(f"# {line}\n" for line in re.findall(f"difference in {source}.*", text)),
                  end="")
            self.assertGreater(compared, 1000)
            self.assertGreater(frames, 5 * compared)
            self.assertLessEqual(different, compared // 1000)

    def test_same_as_the_unwinder(self):
        self.compare("")

    def test_same_under_the_graph_tracer_and_a_return_probe(self):
        self.compare("echo 'r __x64_sys_getdents64' >kprobe_events; echo 1 >events/kprobes/enable;"
                     "echo function_graph >current_tracer")

    def test_tracepoint_in_a_kernel_thread(self):
        found = chains(self.output(
            f"perf record -q -a -g -e sched:sched_switch sleep 2; {CHAINS}", BOARD=BOARD))
        self.assertRegex("\n".join(found),
                         r"(?m)^__schedule schedule .*kthread ret_from_fork ret_from_fork_asm$")

    def test_chains_through_a_module_and_from_probes_are_those_of_stock(self):
        stock, patched = (self.module_and_probe_chains(BOARD, which)
                          for which in ("stock", "patched"))
        self.assertRegex(patched, r"(?m)^.*kmalloc.* bm_register_write vfs_write ksys_write ")
        self.assertRegex(patched, r"(?m)^ksys_write __x64_sys_write ")
        self.assertEqual(*({chain for chain in found.splitlines() if "sys_write" in chain}
                           for found in (patched, stock)))
