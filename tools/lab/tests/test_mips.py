# SPDX-License-Identifier: GPL-2.0
"""The real perf on MIPS."""
import re

import kernel_edges
from board_checks import BoardTest, chains
from lab import boards, guest, kernel, userspace
from support import BASE, BUSY, CHAINS, counts

PMU = "/sys/bus/event_source/devices/cpu"
# Those that the stock driver can use. It misses that the 1004K's counters are per thread.
STOCK_CPUS = {"24k": 1, "34k": 2, "74k": 1, "1004k": 1, "mips64": 1}
# In each of argv[1] million passes: two loads, one store and one branch.
STEADY = """
    #include <stdlib.h>
    volatile int a, b;
    int main(int argc, char **argv)
    {
        for (int left = atoi(argv[1]) * 1000000; left; left--)
            a = a + b;
    }"""
# With s8 zero, libdw on its own goes on from the function that has no CFI, and finds it again.
WITHOUT_CFI = r"""
    asm(".text; .globl no_cfi; .type no_cfi, @function\n"
        "no_cfi: addiu $sp, -24; sw $ra, 20($sp); sw $fp, 16($sp)\n"
        "move $fp, $0; move $t9, $a0; jalr $t9\n"
        "lw $fp, 16($sp); lw $ra, 20($sp); addiu $sp, 24; jr $ra; .size no_cfi, . - no_cfi");
    void no_cfi(void (*function)(void));
    volatile int n;
    void leaf(void) { while (++n < 3000000); }
    int main(void) { no_cfi(leaf); }"""


class MipsTest(BoardTest):
    def check_thirty_events(self, board, live):
        """live: the raw codes of the model's branches, loads and stores."""
        named = ["cycles", "instructions", "branches", "branch-misses", "L1-dcache-loads",
                 "L1-icache-load-misses", "cpu/load-instructions/", "cpu/store-instructions/",
                 "cpu/branch-instructions/", "cpu/icache-misses/"]
        events = [*named, *(f"r{code:x}{mode}" for code in (0, 1, 0x80, 0x81, *live)
                            for mode in ("", ":u", ":uh"))][:30]
        solo = "".join(f"perf stat -x, -e {event} /share/a 10\n" for event in events)
        found = counts(self.run_program(
            board, STEADY, f"exec 2>&1; perf stat -x, -e {','.join(events)} /share/a 200\n{solo}"))
        self.assertEqual(len(found), 60)
        self.assertGreaterEqual(sum(map(bool, found[:30])), 26)
        for event, together, alone in zip(events, found, found[30:]):
            self.assertAlmostEqual(together, 20 * alone, delta=alone, msg=event)

    def check_model(self, board, branches, loads, stores, refills):
        events = "".join(f"perf stat -x, -e r{code:x}:u /share/a 10\n"
                         for code in (branches, loads, stores, refills, 0x7e))
        found = counts(self.run_program(board, STEADY, f"exec 2>&1\n{events}", KERNEL="stock"))
        for count, expected in zip(found, (1e7, 2e7, 1e7)):
            self.assertAlmostEqual(count / expected, 1, places=2)
        self.assertTrue(0 < found[3] < 1000, found)
        self.assertEqual(found[4], 0)


class Essential(MipsTest):
    def test_make_run(self):
        self.check_make_run("24k")

    def test_dwarf(self):
        self.check_dwarf("24k")

    def test_dwarf_ends_where_the_cfi_does(self):
        found = chains(self.run_program(
            "24k", WITHOUT_CFI,
            f"perf record -q -e cycles -c 200003 --call-graph dwarf /share/a; {CHAINS}"))
        self.assertEqual({chain for chain in found if chain.startswith("leaf")}, {"leaf no_cfi"})

    def test_no_kernel_frame_is_wrong(self):
        self.check_kernel_frames("24k")

    def test_no_kernel_frame_is_wrong_under_the_graph_tracer(self):
        self.check_kernel_frames("24k", tracer="function_graph")

    def test_chains_through_a_module_and_from_probes(self):
        self.check_module_and_probes("24k", "syscall_common")

    def test_groups(self):
        script = "".join(f"perf stat -x, -e '{group}' {BUSY} 2>&1\n"
                         for group in ("{cycles,branch-misses}", "{context-switches,cycles}"))
        cycles, misses, _, more_cycles = counts(self.output(script, BOARD="24k"))
        self.assertGreater(min(cycles, more_cycles), 10 ** 7)
        self.assertEqual(misses, 0)

    def test_thirty_events(self):
        self.check_thirty_events("24k", (0x02, 0x0f, 0x8f))

    def test_sysfs(self):
        script = (f"perf record -q -e cycles {BUSY} && cd {PMU} && "
                  "cat overflow_mode cpus type format/event events/branch-misses")
        for irq, mode in (("default", "interrupt"), ("own", "interrupt"), ("none", "timer"),
                          ("dead", "timer")):
            self.assertEqual(self.output(script, BOARD="24k", IRQ=irq).split(),
                             [mode, "0", "4", "config:0-7", "event=0x82"], irq)


class Further(MipsTest):
    def test_dwarf(self):
        for board in ("74k", "mips64"):
            self.check_dwarf(board)

    def test_no_kernel_frame_is_wrong(self):
        self.check_kernel_frames("mips64")
        self.check_kernel_frames("mips64", tracer="function_graph")

    def test_thirty_events(self):
        self.check_thirty_events("74k", (0x27, 0x29, 0xa9))

    def test_only_a_shared_bank_is_halved(self):
        for board, cpus, counters in (("34k", 1, 4), ("34k", 2, 2), ("1004k", 2, 2)):
            text = self.output("dmesg | grep 'counters on CPUs'", BOARD=board, CPUS=cpus)
            self.assertEqual(re.findall(r"cpu: (\d) counters", text), [str(counters)], board)

    def test_selftest_leaves_the_list_of_untraced_functions_as_it_was(self):
        untraced = "/sys/kernel/tracing/set_ftrace_notrace"
        for users_own in ("do_exit", "queued_spin_lock_slowpath"):
            script = (f"echo {users_own} >{untraced}; /selftests/kernel_chain -v graph_tracer "
                      f">/tmp/log && grep -q '^ok .*graph_tracer[^#]*$' /tmp/log && cat {untraced}")
            target = boards.Target(boards.load("34k"), BASE)
            outcome = guest.run(target, guest.Job(
                script.encode(), programs=[userspace.selftests(target.board.arch, BASE)]))
            outcome.check()
            self.assertEqual(outcome.text.split(), [users_own])


class BesideStock(MipsTest):
    def test_registers_are_the_same(self):
        for board, cpus in STOCK_CPUS.items():
            text = self.succeeds(self.make("registers", BOARD=board, CPUS=cpus))
            print(f"# {board}: {text.splitlines()[-1]}")
            self.assertNotIn("never runs", text)
            self.assertRegex(text, r"CPU0 instructions:u +0: 0x100038 from 0x\w+, 1: 0x100038")

    def test_stock_has_wrong_kernel_frames(self):
        with self.assertRaisesRegex(AssertionError, "Lists differ"):
            self.check_kernel_frames("24k", which="stock")

    def test_sizes_leave_the_tests_out(self):
        row = re.search(r"(?m)^ +\+(\d+),\d{3} .*%  24k$",
                        self.succeeds(self.make("sizes", BOARD="24k")))
        # The KUnit tests would add 25,000 bytes.
        self.assertLess(int(row[1]), 110)
        for tests in (True, False):
            linux = kernel.build(boards.load("24k").arch, BASE, "patched", "default", tests)
            self.assertEqual("_KUNIT_TEST=y" in (linux / ".config").read_text(), tests)

    def test_model_counts_truly(self):
        self.check_model("24k", 0x02, 0x0f, 0x8f, 0x88)
        self.check_model("74k", 0x27, 0x29, 0xa9, 0x99)


class SmallFlash(MipsTest):
    def test_no_kernel_frame_is_wrong_without_symbols(self):
        self.check_kernel_frames("24k", "router+no-fpu")

    def test_no_caller_is_guessed_without_the_code_walk(self):
        samples = self.output(kernel_edges.SCRIPT, BOARD="24k", CONFIG="router+no-code-walk")
        self.assertEqual(max(len(sample.split()) for sample in samples.split("\n\n")), 1)

    def test_stock_has_wrong_frames_without_symbols(self):
        with self.assertRaisesRegex(AssertionError, "Lists differ"):
            self.check_kernel_frames("24k", "router", which="stock")
