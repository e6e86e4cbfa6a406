# SPDX-License-Identifier: GPL-2.0
"""The real perf on LoongArch."""
import re

from board_checks import NESTED, BoardTest, built_modules
from support import BUSY, counts

BOARD = "la464"
PMU = "/sys/bus/event_source/devices/cpu"
LACKED = f"perf stat -x, -e cycles,iTLB-loads,L1-icache-prefetches {BUSY} 2>&1"


class Essential(BoardTest):
    def test_make_run(self):
        self.check_make_run(BOARD)

    def test_dwarf(self):
        self.check_dwarf(BOARD)

    def test_report_of_context_switches(self):
        text = self.run_program(BOARD, NESTED, """
            perf record -q -e sched:sched_switch -g --call-graph dwarf /share/a
            perf report --stdio --sort symbol --call-graph graph,0,callee
            perf script -F ip,sym""")
        self.assertRegex(text, r"(?s)\[k\] __schedule[^[]*-schedule\s[^[]*do_nanosleep")
        self.assertNotRegex(text, r"(?m)\b0x0+\b|\b0{8,}\b|^\s+0 |(-|^\s+)0$")

    def test_uretprobe_is_seen_through(self):
        self.check_uretprobe(BOARD)

    def test_no_kernel_frame_is_wrong(self):
        self.check_kernel_frames(BOARD)

    def test_no_kernel_frame_is_wrong_under_the_graph_tracer(self):
        self.check_kernel_frames(BOARD, tracer="function_graph")

    def test_chains_through_a_module_and_from_probes(self):
        self.check_module_and_probes(BOARD, r"(\w*sys_write )?do_syscall handle_syscall")

    def test_read_that_fails_is_not_logged(self):
        log = self.output("""dmesg -c >/dev/null; for reads_code in 0 1; do
            sysctl -qw kernel.perf_event_code_walk=$reads_code
            perf record -q -g -e page-faults -c 1 sh -c '(ls); (ls)' >/dev/null
            done; dmesg""", BOARD=BOARD)
        self.assertEqual([line for line in log.splitlines() if "perf: " not in line], [])

    def test_lacked_cache_event_is_refused(self):
        self.assertEqual(self.output(LACKED, BOARD=BOARD).count("<not supported>"), 2)

    def test_sysfs(self):
        script = (f"perf record -q -e cycles {BUSY} && cd {PMU} && "
                  "cat overflow_mode cpus type format/event events/cache-misses")
        for irq, mode in (("default", "interrupt"), ("none", "timer")):
            self.assertEqual(self.output(script, BOARD=BOARD, IRQ=irq).split(),
                             [mode, "0", "4", "config:0-9", "event=0x09"], irq)

    def test_cpucfg_is_obeyed(self):
        text = self.with_options(
            BOARD, "-global loongarch-cpu.pmu-counters=16 -global loongarch-cpu.pmu-width=24",
            f"dmesg | grep 'counters on'; perf stat -x, -e cycles,task-clock {BUSY} 2>&1;"
            f"perf record -q -e cycles -c 1000000 {BUSY} && cat {PMU}/overflow_mode")
        self.assertRegex(text, r"(?s)cpu: 4 counters.*\ninterrupt\n")
        milliseconds = float(re.search(r"^([\d.]+),msec", text, re.M)[1])
        self.assertGreater(counts(text)[0], 2 ** 25)
        self.assertAlmostEqual(counts(text)[0] / 1e6 / milliseconds, 1, delta=0.02)

    def test_counters_can_be_borrowed(self):
        modules = built_modules(BOARD)
        script = (f"perf record -q -e instructions:u -c 100003 {BUSY}; perf script -F ip | wc -l;"
                  f"perf stat -x, -e instructions:u {BUSY} 2>&1\n")
        text = self.output(f"{script}insmod /share/borrow-counters.ko\n{script}"
                           "cat /sys/module/borrow_counters/parameters/loans",
                           BOARD=BOARD, SHARE=modules)
        samples, samples_on_loan, loans = map(int, re.findall(r"^\d+$", text, re.M))
        self.assertGreater(loans, 1000)
        self.assertAlmostEqual(samples_on_loan / samples, 1, delta=0.01)
        self.assertAlmostEqual(counts(text)[1] / counts(text)[0], 1, delta=0.001)


class OtherUnwinders(BoardTest):
    def test_no_kernel_frame_is_wrong(self):
        for tracer in ("nop", "function_graph"):
            self.check_kernel_frames(BOARD, "orc", tracer)

    def test_few_later_frames_are_wrong_without_the_code_walk(self):
        """The kernel's own unwinder goes by prologues, so it is misled in an epilogue."""
        self.check_kernel_frames(BOARD, "no-code-walk", from_pc=False, most_wrong=0.001)


class RealTime(BoardTest):
    def test_make_run(self):
        self.check_make_run(BOARD, CONFIG="rt")

    def test_no_kernel_frame_is_wrong(self):
        self.check_kernel_frames(BOARD, "rt")


class BesideStock(BoardTest):
    def test_registers_are_the_same(self):
        text = self.succeeds(self.make("registers", BOARD=BOARD, CPUS=2))
        print(f"# {BOARD}: {text.splitlines()[-1]}")
        self.assertNotIn("never runs", text)
        self.assertRegex(text, r"CPU1 instructions:u +0: 0x1c0001 from 0x7fffffff\w+, 1: 0x1c0001")

    def test_stock_counts_cycles_for_a_lacked_cache_event(self):
        cycles, *lacked = counts(self.output(LACKED, BOARD=BOARD, KERNEL="stock"))
        self.assertEqual([round(count / cycles, 2) for count in lacked], [1, 1])
