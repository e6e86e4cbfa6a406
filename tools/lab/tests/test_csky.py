# SPDX-License-Identifier: GPL-2.0
"""The real perf on C-SKY."""
import re

from board_checks import BoardTest, built_modules
from support import BUSY, counts

BOARD = "ck860"
PMU = "/sys/bus/event_source/devices/cpu"


class Essential(BoardTest):
    def test_make_run(self):
        self.check_make_run(BOARD)

    def test_dwarf(self):
        self.check_dwarf(BOARD)

    def test_upper_registers_have_names(self):
        text = self.output(f"perf record -q -e cycles:u --call-graph dwarf,8 {BUSY}; "
                           "perf script -F uregs | tail -3", BOARD=BOARD)
        self.assertRegex(text, r"regs9:\w+ +exregs0:.* exregs14:")

    def test_no_kernel_frame_is_wrong(self):
        self.check_kernel_frames(BOARD)

    def test_chains_through_a_module_and_from_probes(self):
        self.check_module_and_probes(BOARD, r"(\w*sys_write )?csky_systemcall")

    def test_compiler_sees_exchanges_write(self):
        modules = built_modules(BOARD)
        self.succeeds(self.guest("insmod /share/exchange.ko", BOARD=BOARD, SHARE=modules))

    def test_sysfs(self):
        script = (f"perf record -q -e cycles {BUSY} && cd {PMU} && "
                  "cat overflow_mode cpus type format/event events/branch-misses")
        for irq, mode in (("default", "interrupt"), ("none", "timer")):
            self.assertEqual(self.output(script, BOARD=BOARD, IRQ=irq).split(),
                             [mode, "0", "4", "config:0-4", "event=0x0E"], irq)

    def test_raw_event_with_no_counter_is_refused(self):
        text = self.output(f"perf stat -x, -e r0,r9,r1c,r21,r100000001,r1b {BUSY} 2>&1",
                           BOARD=BOARD)
        self.assertEqual(re.findall(r"^([^,\n]+),", text, re.M),
                         ["<not supported>"] * 5 + ["0"])

    def test_events_with_different_filters_take_turns(self):
        text = self.output(f"perf stat -x, -e cycles:u,instructions:u {BUSY} 2>&1; "
                           f"perf stat -x, -e cycles:u,instructions:k {BUSY} 2>&1", BOARD=BOARD)
        shares = [float(line.split(",")[4]) for line in text.splitlines()]
        self.assertEqual(shares[:2], [100, 100])
        self.assertAlmostEqual(sum(shares[2:]), 100, delta=1)
        self.assertGreater(min(shares[2:]), 30)

    def test_count_width_is_obeyed(self):
        text = self.with_options(BOARD, "-global ck860-csky-cpu.pmu-width=24",
                                 f"perf stat -x, -e cycles,task-clock {BUSY} 2>&1", irq="with-reg")
        milliseconds = float(re.search(r"^([\d.]+),msec", text, re.M)[1])
        self.assertGreater(counts(text)[0], 2 ** 25)
        self.assertAlmostEqual(counts(text)[0] / 1e6 / milliseconds, 1, delta=0.02)


class BesideStock(BoardTest):
    def test_registers_are_the_same(self):
        text = self.succeeds(self.make("registers", BOARD=BOARD, IRQ="with-reg"))
        print(f"# {BOARD}: {text.splitlines()[-1]}")
        self.assertNotIn("never runs", text)
        self.assertRegex(text, r"CPU0 instructions:u +2: 0x1b from 0xffff\w+")

    def test_stock_cannot_sample_with_the_documented_node(self):
        done = self.guest(f"perf record -e cycles {BUSY}", BOARD=BOARD, KERNEL="stock")
        self.assertIn("support sampling", done.stderr)
