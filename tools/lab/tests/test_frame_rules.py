# SPDX-License-Identifier: GPL-2.0
"""The rule at every instruction and every call of a kernel, beside the compiler's CFI."""
import re
import unittest
from collections import Counter

from lab import boards, kernel
from lab.accuracy import cfi
from lab.accuracy.elf import Elf

# Assembly whose CFI leaves its frame out.
FALSE_CFI = ("ftrace_(graph_)?call(er)?|mips_cps_pm_restore|call_o32|"
             "ejtag_debug_handler|nmi_handler|except_vec_vi")
# C-SKY's assembler puts a literal pool at a label of this function's inline assembly, so that
# its branches lead into data.
RUNS_INTO_DATA = "futex_cmpxchg_value_locked"


def csky_excuse(elf, rows, question, answer):
    """Why a rule on C-SKY may differ from the CFI, if there is a reason."""
    ahead = elf.instructions(question.insn.address, question.insn.address + 32)
    code = "; ".join(map(str, ahead))
    # GCC puts a literal pool between an instruction and its CFI. The CFI agrees after the pool.
    over_pool = re.match(r"br 0x(\w+)", code)
    if over_pool and rows.get(int(over_pool[1], 16), [""])[0] == answer.split()[0]:
        return "the CFI is late"
    if str(question.insn) == "mov r0, r0":
        return "padding"
    jump = next((insn for insn in ahead if re.match(r"b[rstfe]|j|pop|rts", insn.op)), None)
    if question.where == "sample" and jump and jump.op in ("jmp", "jmpi"):
        return "the limit on computed jumps"
    return None


def mips_excuse(elf, question, answer):
    """Why a rule on MIPS may differ from the CFI, if there is a reason."""
    code = elf.instructions(question.insn.address, question.insn.address + 8)
    # A return that frees no stack has no frame, whatever GCC's CFI has left from other code.
    if (question.where == "sample" and answer.startswith("sp+0 ra+0") and
            [str(insn).strip() for insn in code] == ["jr ra", "nop"]):
        return "the CFI is stale"
    return None


def judge(board, config):
    arch = boards.load(board).arch
    elf = Elf(arch, kernel.build(arch, "6.12", "patched", config) / "vmlinux")
    verdicts = cfi.judge(elf, FALSE_CFI + f"|{RUNS_INTO_DATA}" * (arch.linux == "csky"))
    differ = [(question, answer) for verdict, question, answer in verdicts.failures
              if verdict == "wrong"]
    rows = cfi.read_rows(elf) if arch.linux == "csky" else None
    reasons = [csky_excuse(elf, rows, *each) if rows else mips_excuse(elf, *each)
               for each in differ]
    print(f"# {board} {config}: differences from the CFI:", dict(Counter(reasons)))
    return verdicts.counts, [f"{question.where} {question.pc:x}: {answer}, not {question.row}"
                             for (question, answer), reason in zip(differ, reasons) if not reason]


class EveryInstruction(unittest.TestCase):
    def check(self, board, config="default"):
        counts, wrong = judge(board, config)
        print(f"# {board} {config}:",
              ", ".join(f"{n} {' '.join(key)}" for key, n in sorted(counts.items())))
        self.assertEqual(wrong[:20], [])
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
        self.check("24k", "router+no-code-walk")

    def test_csky(self):
        self.check("ck860")

    def test_mips64_release_6(self):
        self.check("mips64")
