# SPDX-License-Identifier: GPL-2.0
"""The MIPS rule at every instruction and every call of a kernel, beside the compiler's CFI."""
import bisect
import collections
import re
import subprocess
import unittest

from lab import boards, kernel, root, userspace

SP, FP = "r29", "r30"
# Assembly whose CFI leaves its frame out.
FALSE_CFI = "ftrace_caller|ftrace_graph_caller|mips_cps_pm_restore|call_o32"


def shell(script):
    return subprocess.run(root.command(["bash", "-euo", "pipefail", "-c", script]), text=True,
                          check=True, capture_output=True).stdout


def read_cfi(vmlinux):
    """Sorted rows (address, CFA, ra, s8). A row with no CFA ends a function."""
    rows = {}
    for entry in shell(f"readelf --debug-dump=frames-interp {vmlinux}").split("\n\n"):
        head, *lines = entry.strip().splitlines() or [""]
        if not (bounds := re.search(r"FDE .*pc=(\w+)\.\.(\w+)", head)):
            continue
        rows[int(bounds[1], 16)] = (f"{SP}+0", "u", "u")
        rows.setdefault(int(bounds[2], 16), (None, None, None))
        for line in lines[1:]:
            row = dict(zip(lines[0].split(), re.sub(r" \(\w+\)", "", line).split()))
            if int(row["LOC"], 16) < int(bounds[2], 16):
                rows[int(row["LOC"], 16)] = (row["CFA"], row.get("ra", "u"), row.get(FP, "u"))
    return sorted(rows), rows


def agrees(rule, row):
    base, size, pc_origin, pc_offset, fp_origin, fp_offset = rule
    cfa, ra, fp = row
    if cfa != f"{SP if base == 'sp' else FP}+{size}":
        # With a frame pointer either register will do, and the CFI names only one.
        return None if (base == "sp") != cfa.startswith(SP) else False
    # A register can be saved and still hold its value, and its CFI can come late.
    claims = ((pc_origin, pc_offset, ra), (fp_origin, fp_offset, fp))
    return all(not origin.startswith("*") or saved in ("u", f"c{int(offset) - int(size)}")
               for origin, offset, saved in claims)


def judge(board, config):
    arch = boards.load(board).arch
    vmlinux = root.inside(kernel.build(arch, "6.12", "patched", config)) + "/vmlinux"
    header = shell(f"readelf -hSW {vmlinux}")
    start = re.search(r" \.text +PROGBITS +(\w+)", header)[1]
    code = ("ELF64" in header) + 2 * ("r6" in arch.triplet)
    answers = shell(f"{arch.triplet}-objcopy -O binary -j .text {vmlinux} text; "
                    f"{root.inside(userspace.steppers())}/mips_probe text 0x{start} {code} "
                    + ("big" if "big endian" in header else "little"))
    addresses, rows = read_cfi(vmlinux)
    symbols = re.findall(rf"^(\w+) . (?:{FALSE_CFI})$", shell(f"{arch.triplet}-nm {vmlinux}"), re.M)
    assembly = {int(address, 16) for address in symbols}

    counts, wrong = collections.Counter(), []
    for line in answers.splitlines():
        address, where, *rule = line.split()
        at = bisect.bisect_right(addresses, int(address, 16) - (where == "call")) - 1
        row = rows[addresses[at]]
        if not row[0] or addresses[at] in assembly:
            continue
        verdict = {True: "exact", False: "wrong", None: "unjudged"}[agrees(rule, row)] \
            if rule else "short"
        # After an epilogue, GCC's CFI can restore the frame one instruction late.
        if (verdict == "wrong" and rule[2] == "*sp" and row[0] == f"{SP}+0" and
                addresses[at + 1] <= int(address, 16) + 8):
            verdict = "unjudged"
        counts[where, verdict] += 1
        if verdict == "wrong":
            wrong.append(f"{line}: CFI has {row}")
    return counts, wrong


class EveryInstruction(unittest.TestCase):
    def check(self, board, config="default"):
        counts, wrong = judge(board, config)
        print(f"# {board} {config}:",
              ", ".join(f"{n} {' '.join(key)}" for key, n in sorted(counts.items())))
        self.assertEqual(wrong[:20], [])
        for where in ("sample", "call"):
            total = sum(n for key, n in counts.items() if key[0] == where)
            self.assertGreater(total, 20000)
            self.assertGreaterEqual(counts[where, "exact"], 0.99 * total)


class Essential(EveryInstruction):
    def test_mips32(self):
        self.check("24k")


class Further(EveryInstruction):
    def test_mips32_for_size(self):
        self.check("24k", "router")

    def test_mips64_release_6(self):
        self.check("mips64")
