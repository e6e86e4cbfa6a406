# SPDX-License-Identifier: GPL-2.0
"""The stepper at every instruction and every call of Lua, as each compiler builds it."""
import collections
import subprocess
import unittest

import flow
from lab import boards, root, userspace

ARM = boards.load("cortex-a15").arch
KEEP = "-fno-omit-frame-pointer"
THUMB = "-mthumb -mcpu=cortex-a9"
CLANG = f"clang --target={ARM.triplet}"


def tool(*argv, stdin=""):
    return subprocess.run(root.command(argv), input=stdin, text=True, check=True,
                          capture_output=True).stdout


def is_right(answer, record, state):
    if answer.startswith("fp"):
        return state.fp == "record" and int(answer[2:]) == record
    if answer == "slot":
        # Which slot depends on sp, which the flow does not follow: the kselftests check that.
        return state.fp == "caller's" and record is not None
    fp_is_right = {"lr": state.fp == "caller's", "lr-only": True,
                   "lr-leaf": state.fp == "record" and record in ("leaf", 0)}
    return state.lr_is_return and fp_is_right[answer]


def judge(name, compiler):
    """Count verdicts by (where, verdict), and list the wrong ones."""
    lua = root.inside(userspace.lua(ARM, name, compiler)) + "/bin/lua"
    thumb = "-mthumb" in compiler
    functions = flow.parse_functions(tool(f"{ARM.triplet}-objdump", "-d", "-j", ".text", lua))
    records = flow.parse_records(tool("readelf", "--debug-dump=frames-interp", lua),
                                 "r7" if thumb else "r11")
    # The C library has no CFI, and is ARM code whatever Lua is.
    functions = {name: code for name, code in functions.items() if code[0].address in records}
    addresses = {f"{insn.address + size | thumb:x}" for code in functions.values()
                 for insn in code for size in (0, insn.size)}
    probe = root.inside(userspace.steppers()) + "/probe"
    answers = {int(address, 16) & ~1: rest for address, *rest in
               map(str.split, tool(probe, lua, "0x10000", stdin="\n".join(addresses)).splitlines())}

    counts, wrong = collections.Counter(), []
    for function, code in functions.items():
        record = records[code[0].address]
        reached = flow.states(code, "r7" if thumb else "fp", record is not None)
        for insn in code:
            asked = [("sample", answers[insn.address][0])]
            if flow.is_call(insn):
                asked.append(("call", answers[insn.address + insn.size][1]))
            is_padding = insn.op == "nop" or insn.address not in reached
            for where, answer in [] if is_padding else asked:
                if answer == "stop":
                    verdict = "short"
                # The flow runs on past calls that never return, so not every state is real.
                elif any(is_right(answer, record, state) for state in reached[insn.address]):
                    verdict = "short" if answer == "lr-only" else "exact"
                else:
                    verdict = "wrong"
                    wrong.append(f"{where} {function} {insn.address:x}: {answer}")
                counts[where, verdict] += 1
    return counts, wrong


class EveryInstruction(unittest.TestCase):
    def check(self, name, compiler, least_exact):
        counts, wrong = judge(name, compiler)
        print(f"# {name}:", ", ".join(f"{n} {' '.join(key)}" for key, n in sorted(counts.items())))
        self.assertEqual(wrong[:20], [])
        for where in ("sample", "call"):
            total = counts[where, "exact"] + counts[where, "short"]
            self.assertGreater(total, 2000)
            self.assertGreaterEqual(counts[where, "exact"], least_exact * total)

    def test_gcc(self):
        self.check("gcc", f"{ARM.compiler} -marm {KEEP}", 0.99)

    def test_gcc_for_size(self):
        self.check("gcc-size", f"{ARM.compiler} -marm {KEEP} -Os", 0.99)

    def test_gcc_apcs(self):
        self.check("apcs", f"{ARM.compiler} -marm {KEEP} -mapcs-frame", 0.99)

    def test_gcc_tuned_for_strd(self):
        self.check("strd", f"{ARM.compiler} -marm {KEEP} -mcpu=cortex-a15", 0.98)

    def test_clang(self):
        self.check("clang", f"{CLANG} -marm {KEEP}", 0.99)

    def test_clang_thumb(self):
        self.check("clang-thumb", f"{CLANG} {THUMB} {KEEP}", 0.99)

    def test_gcc_thumb_is_never_wrong(self):
        self.check("gcc-thumb", f"{ARM.compiler} {THUMB} {KEEP}", 0)

    def test_no_frame_pointer_is_never_wrong(self):
        self.check("none", f"{ARM.compiler} -marm", 0)

    def test_thumb_with_no_frame_pointer_is_never_wrong(self):
        self.check("thumb-none", f"{ARM.compiler} {THUMB}", 0)
