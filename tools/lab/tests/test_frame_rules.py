# SPDX-License-Identifier: GPL-2.0
"""The rule at every instruction and every call of a kernel, beside the compiler's CFI."""
import unittest

from lab import boards, kernel
from lab.accuracy import cfi
from lab.accuracy.elf import Elf

# Assembly whose CFI leaves its frame out.
FALSE_CFI = ("ftrace_(graph_)?call(er)?|mips_cps_pm_restore|call_o32|"
             "ejtag_debug_handler|nmi_handler")


def judge(board, config):
    arch = boards.load(board).arch
    verdicts = cfi.judge(Elf(arch, kernel.build(arch, "6.12", "patched", config) / "vmlinux"),
                         FALSE_CFI)
    return verdicts.counts, [f"{question.where} {question.pc:x}: {answer}, not {question.row}"
                             for verdict, question, answer in verdicts.failures
                             if verdict == "wrong"]


class EveryInstruction(unittest.TestCase):
    def check(self, board, config="default", most_wrong=0):
        counts, wrong = judge(board, config)
        print(f"# {board} {config}:",
              ", ".join(f"{n} {' '.join(key)}" for key, n in sorted(counts.items())))
        self.assertLessEqual(len(wrong), most_wrong, wrong[:20])
        self.assertEqual(counts["call", "wrong"], 0)
        for where in ("sample", "call"):
            total = sum(n for key, n in counts.items() if key[0] == where)
            total -= counts[where, "unjudged"]
            self.assertGreater(total, 20000)
            self.assertGreaterEqual(counts[where, "exact"], 0.99 * total)


class Essential(EveryInstruction):
    def test_mips32(self):
        self.check("24k")

    def test_loongarch(self):
        self.check("la464")


class Further(EveryInstruction):
    def test_mips32_for_size(self):
        self.check("24k", "router")

    def test_csky(self):
        # Nearly all are just before a jump, and get the frame of other code.
        self.check("ck860", most_wrong=40)

    def test_mips64_release_6(self):
        self.check("mips64")
