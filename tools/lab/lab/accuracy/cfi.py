# SPDX-License-Identifier: GPL-2.0
"""The frame rule at every instruction and every call of a program, beside the compiler's CFI."""
import bisect
import re
import subprocess
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from .. import root, userspace
from .elf import Elf, Instruction

CONDITION = "(eq|ne|cs|cc|mi|pl|vs|vc|hi|ls|ge|lt|gt|le)"


@dataclass(frozen=True)
class Isa:
    """DWARF's names for sp and the registers that a rule keeps, and patterns of mnemonics."""
    sp: str
    kept: tuple[str, ...]
    call: str
    moves_sp: str
    ends_block: str
    has_slot: str = "$^"


ISAS = {
    "arm": Isa("r13", ("r11", "r7"), rf"blx?{CONDITION}?\s",
               r"v?push|v?pop|\S+ sp[,!]|.*\[sp(.*!|\],)", r"(b|bx)(\.[nw])?\s|(pop|ldm)\S* .*pc"),
    "mips": Isa("r29", ("r30", "r17", "r18"), r"(jal|jalx|jalrc?|bal|balc|jialc)\s",
                r"save|restore|\S+ sp,", r"(b|j|bc|jrc?)\s",
                r"(j|jr|jal[rx]?|b(al|eq|ne|eqz|nez|[gl][et]z|c1[tf]|c1eqz|c1nez)?l?)\s"),
    "csky": Isa("r14", ("r8",), r"(bsr|jsri?)\s", r"push|pop|\S+ sp,", r"(br|jmpi?|rts|pop)\b"),
    "loongarch": Isa("$sp", ("$fp",), r"bl\s|jirl \$ra", r"\S+ \$sp,", r"(b|jr|ret)\b"),
}

# The CFA, and where the return address and the kept registers are
Row = tuple[str, ...]


@dataclass
class Question:
    where: str
    insn: Instruction
    pc: int
    code: int
    row: Row
    row_ends_soon: bool = False


@dataclass
class Verdicts:
    counts: Counter[tuple[str, str]] = field(default_factory=Counter)
    failures: list[tuple[str, Question, str]] = field(default_factory=list)
    read: dict[str, list[int]] = field(default_factory=lambda: {"sample": [], "call": []})


def read_rows(elf: Elf) -> dict[int, Row]:
    """By address. An empty row ends a function."""
    isa = ISAS[elf.arch.linux]
    rows: dict[int, Row] = {}
    tables = root.output(root.command(["readelf", "--debug-dump=frames-interp",
                                       root.inside(elf.path)]))
    for entry in tables.split("\n\n"):
        head, *lines = entry.strip().splitlines() or [""]
        if not (bounds := re.search(r"FDE .*pc=(\w+)\.\.(\w+)", head)):
            continue
        start, end = (int(bound, 16) & ~1 for bound in bounds.groups())
        rows[start] = ("sp+0", *["u"] * (1 + len(isa.kept)))
        rows.setdefault(end, ())
        for line in lines[1:]:
            row = dict(zip(lines[0].split(), re.sub(r" \(\w+\)", "", line).split()))
            if int(row["LOC"], 16) & ~1 < end:
                cfa = row["CFA"].replace(f"{isa.sp}+", "sp+").replace(f"{isa.kept[0]}+", "fp+")
                rows[int(row["LOC"], 16) & ~1] = (cfa, *(row.get(name, "u")
                                                         for name in ("ra", *isa.kept)))
    return rows


def _variant(elf: Elf) -> int:
    """The decoder's code for the whole program."""
    if elf.arch.linux != "mips":
        return 0
    return 8 + ("ELF64" in elf.header or "abi2" in elf.header) + 2 * ("r6" in elf.arch.triplet)


def _questions(elf: Elf, skipped: str) -> Iterator[Question]:
    """Not in padding or a delay slot, nor where sp has moved and the CFI has yet to say so."""
    isa, rows = ISAS[elf.arch.linux], read_rows(elf)
    starts, code, variant = sorted(rows), elf.instructions(), _variant(elf)
    if_then, is_slot, stale_in = 0, False, None
    for insn, following in zip(code, code[1:]):
        _, name, compressed = elf.function_at(insn.address)
        start = starts[bisect.bisect_right(starts, insn.address) - 1]
        row, text, pc = rows[start], f"{insn} ", insn.address | compressed
        has_slot = bool(re.match(isa.has_slot, text)) and not (compressed and text[0] == "b")
        if row and start <= insn.address and not re.fullmatch(skipped, name) and not is_slot:
            # The CFI can run ahead of a delay slot.
            if (not insn.op.startswith("nop") and stale_in != start and
                    not (has_slot and re.match(isa.moves_sp, str(following)))):
                yield Question("sample", insn, pc, variant | if_then, row,
                               insn.end in rows or insn.end + 4 in rows)
            if re.match(isa.call, text) and not re.search("<(ftrace_caller|_mcount)>", text):
                back = following.end if has_slot else insn.end
                yield Question("call", insn, back | compressed, variant,
                               rows[starts[bisect.bisect_right(starts, back - 1) - 1]] or row)

        if re.match(isa.ends_block, text):
            stale_in = None
        elif re.match(isa.moves_sp, text) and not is_slot and row and row[0].startswith("sp"):
            stale_in = start
        is_slot = has_slot
        if_then = if_then & 0xe0 | if_then << 1 & 0x1f if if_then & 7 else 0
        if compressed and re.fullmatch("it[te]*", insn.op):
            if_then = int(insn.code, 16) & 0xff


def _verdict(answer: list[str], question: Question) -> str:
    if len(answer) < 3:
        return "short"
    (sp, *values), (cfa, *saved) = answer, question.row
    base, size = re.split("(?=[+-])", sp)
    # With a frame pointer either register will do, and the CFI names only one.
    if not cfa.startswith(f"{base}+"):
        return "unjudged"
    # After an epilogue, GCC's CFI can restore the frame one instruction late.
    if cfa == "sp+0" and values[0].startswith("*") and question.row_ends_soon:
        return "unjudged"
    if cfa != sp:
        return "wrong"

    # A register can be saved and still hold its value, and its CFI can come late.
    for value, slot in zip(values, saved):
        if value.startswith(f"*{base}") and slot.startswith("c"):
            if int(value[1 + len(base):]) - int(size) != int(slot[1:]):
                return "wrong"
    return "exact"


def judge(elf: Elf, skipped: str = "$^", only_calls: bool = False) -> Verdicts:
    """skipped: a pattern for the functions whose CFI is false."""
    questions = [question for question in _questions(elf, skipped)
                 if question.where == "call" or not only_calls]
    # Backwards in every other 64 bytes, as a rule is shared with neighbours on both sides.
    questions.sort(key=lambda question: question.pc ^ (63 if question.pc & 64 else 0))
    probe = [f"{root.inside(userspace.unwinder())}/{elf.arch.linux}_probe", root.inside(elf.path),
             *map(str, (elf.text.offset, elf.text.address, elf.text.size)),
             "big" if "big endian" in elf.header else "little"]
    answers = subprocess.run(root.command(probe), text=True, check=True, stdout=subprocess.PIPE,
                             input="".join(f"{question.pc:x} {question.code:x} {question.where}\n"
                                           for question in questions)).stdout
    verdicts = Verdicts()
    for question, line in zip(questions, answers.splitlines(), strict=True):
        read, *answer = line.split()
        verdict = _verdict(answer, question)
        verdicts.counts[question.where, verdict] += 1
        verdicts.read[question.where].append(int(read))
        if verdict in ("short", "wrong"):
            verdicts.failures.append((verdict, question, " ".join(answer)))
    return verdicts
