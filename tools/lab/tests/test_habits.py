# SPDX-License-Identifier: GPL-2.0
"""Chains through code that compilers add on request, and through changes of context."""
import re
import shutil

from lab import LAB
from support import BOARD, BUSY, LabTest


class Habits(LabTest):
    def judge(self, source, options, arguments=""):
        """Returns the percentages of make accuracy, by their names."""
        shutil.copy(LAB / "tests/programs" / source, self.scratch)
        compiler = "$TRIPLET-g++" if source.endswith(".cc") else "$CC"
        self.succeeds(self.make("cross", BOARD=BOARD, SHARE=self.scratch,
                                CMD=f"{compiler} -O2 -static {options} -o program {source}"))
        text = self.succeeds(self.make("accuracy", BOARD=BOARD, SHARE=self.scratch,
                                       CMD=f"program {arguments}"))
        print(*(f"# {line}" for line in text.splitlines()[3:12]), sep="\n")
        row = re.search(r"^program.*? (\d+) +[\d.]+ +([\d.]+)% +[\d.]+% +([\d.]+)%", text, re.M)
        self.assertGreater(int(row[1]), 100)
        # ARM's __cxa_end_cleanup() keeps no return address, so the kernel takes it for a root.
        cut_off = sum(map(int, re.findall(r"(\d+) short from .* __cxa_end_cleanup:", text)))
        return {"exact": float(row[2]), "wrong": float(row[3]),
                "at root": float(re.search(r"([\d.]+)% ended_at_root", text)[1]) -
                100 * cut_off / int(row[1])}

    def check(self, found, least_exact):
        self.assertEqual(found["wrong"], 0)
        self.assertGreaterEqual(found["exact"], least_exact)
        # The kernel also counts the few samples that the judge leaves out.
        self.assertAlmostEqual(found["at root"], found["exact"], delta=1.5)


class Compiled(Habits):
    def test_mcount(self):
        self.check(self.judge("calls.c", "-pg"), 94 if BOARD == "ck860" else 99)

    def test_instrumented_functions(self):
        self.check(self.judge("calls.c", "-finstrument-functions"), 99)

    def test_stack_probes(self):
        self.check(self.judge("calls.c", "-fstack-clash-protection"), 99)

    def test_longjmp(self):
        self.check(self.judge("jumps.c", "", "longjmp"), 80 if BOARD == "ck860" else 95)

    def test_getcontext(self):
        found = self.judge("jumps.c", "", "context")
        if BOARD == "ck860":
            # It keeps its return address in the context, whose own address is on the stack.
            self.assertEqual(found["wrong"], 0)
        else:
            self.check(found, 99)

    def test_start_of_a_coroutine_is_a_root(self):
        if BOARD == "ck860":
            self.skipTest("on C-SKY a coroutine's chain is cut short before its start")
        self.assertGreater(self.judge("jumps.c", "", "coroutine")["at root"], 95)


class Exceptions(Habits):
    def test_no_false_caller_while_one_passes(self):
        # The unwinder overwrites the only copy of its return address. ARM's does so early.
        self.check(self.judge("throws.cc", ""), 55 if BOARD.startswith("cortex") else 85)


class Tracing(LabTest):
    def test_tracepoint_lists_where_chains_end(self):
        """As the manual has it"""
        text = self.output(f"""cd /tmp
            perf record -q -g -e cycles -e perf_code_walk:chain_end/call-graph=no/ {BUSY}
            perf report --stdio --no-children -g none --sort trace""", BOARD=BOARD)
        share = re.search(r"([\d.]+)% +address=0x[0-9a-f]+ reason=ended_at_root", text)
        self.assertGreater(float(share[1]), 90)

    def test_first_user_stack_of_ftrace_is_written_again_whole(self):
        text = self.output("""cd /sys/kernel/tracing; mkdir instances/own; cd instances/own
            echo 1 >options/userstacktrace; echo 1 >events/sched/sched_process_fork/enable
            for n in 1 2; do /bin/true; done
            echo 0 >events/sched/sched_process_fork/enable; cat trace""", BOARD=BOARD)
        first, second = ([entry.count(" => ") for entry in event.split("<user stack trace>")[1:]]
                         for event in text.split("sched_process_fork:")[1:])
        self.assertEqual(first[0], 1)
        self.assertGreater(first[-1], 3)
        self.assertEqual(second, first[-1:])
