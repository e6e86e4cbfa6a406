# SPDX-License-Identifier: GPL-2.0
"""The truth about a frame at every instruction of an ARM program, owing nothing to the stepper.

The stepper has no symbols, and looks forwards from one instruction. This starts at each
function's symbol, follows objdump's disassembly, and takes a record's layout from the CFI.
"""
import re
from dataclasses import dataclass, replace

CONDITION = "(?:eq|ne|cs|cc|mi|pl|vs|vc|hi|ls|ge|lt|gt|le)"
WRITES_NOTHING = re.compile(r"str|stm|push|cmp|cmn|tst|teq|b|cb|v|pld|mcr|msr|ldm|tb")


@dataclass(frozen=True)
class State:
    lr_is_return: bool = True
    fp: str = "caller's"  # or "record", or "other"


@dataclass
class Instruction:
    address: int
    size: int
    op: str
    operands: str


def parse_functions(disassembly):
    functions = {}
    for block in disassembly.split("\n\n"):
        if head := re.match(r"\w+ <(\S+)>:", block):
            rows = re.findall(r"^ *(\w+):\t([\da-f ]+?) *\t([a-z]\S*)\t?([^@;\n]*)", block, re.M)
            functions[head[1]] = [
                Instruction(int(address, 16), len(code.replace(" ", "")) // 2,
                            re.sub(r"\.[nw]$", "", op), operands.strip())
                for address, code, op, operands in rows]
    return {name: code for name, code in functions.items() if code}


def parse_records(frames, fp):
    """For each function in the CFI, its return address's offset from fp, "leaf", or None."""
    records = {}
    for start, table in re.findall(r"FDE.*pc=(\w+)\.\..*\n((?:.+\n)*)", frames):
        head, *rows = table.splitlines() or [""]
        records[int(start, 16)] = None
        for row in (dict(zip(head.split(), row.split())) for row in rows):
            if row.get("CFA", "").startswith(fp + "+"):
                saved = row.get("ra", "u")
                records[int(start, 16)] = ("leaf" if saved == "u" else
                                           int(row["CFA"][len(fp):]) + int(saved[1:]))
                break
    return records


def _written(insn):
    if insn.op.startswith(("pop", "ldm")):
        return set(re.findall(r"\w+", insn.operands.partition("{")[2]))
    if WRITES_NOTHING.match(insn.op) and not insn.op.startswith(("bic", "bf")):
        return set()
    registers = re.findall(r"\w+", insn.operands.partition("[")[0])
    if insn.op.startswith("ldrd") and len(registers) == 1:
        registers.append({"sl": "fp", "r6": "r7"}.get(registers[0], ""))
    pair = insn.op.startswith(("ldrd", "umull", "smull", "umlal", "smlal"))
    return set(registers[:2 if pair else 1])


def is_call(insn):
    return re.fullmatch(f"blx?{CONDITION}?", insn.op)


def _after(insn, state, fp, has_record):
    written = _written(insn)
    restores = insn.op.startswith(("pop", "ldm")) or insn.op.startswith("ldr") and (
        "[sp]," in insn.operands or has_record and fp in written and "[sp" in insn.operands)
    if is_call(insn):
        state = replace(state, lr_is_return=False)
    if "lr" in written:
        from_top = insn.op.startswith("pop") or "[sp]," in insn.operands or (
            insn.op.startswith("ldm") and ("sp" in written or insn.operands.startswith("sp!")))
        late = has_record and state.fp == "caller's" and "[sp" in insn.operands
        state = replace(state, lr_is_return=from_top or late)
    if fp in written:
        sets = has_record and state.fp == "caller's" and re.match(r"\w+, (sp|ip)", insn.operands)
        state = replace(state, fp="caller's" if restores else "record" if sets else "other")
    return state


def states(code, fp, has_record):
    """Every state in which each instruction can be reached."""
    index = {insn.address: i for i, insn in enumerate(code)}
    reached = {}
    work, at_jumps = [(0, State())], []
    while work:
        i, state = work.pop()
        if i < len(code) and state not in reached.setdefault(code[i].address, set()):
            insn = code[i]
            reached[insn.address].add(state)
            after = _after(insn, state, fp, has_record)
            branch = re.fullmatch(f"b{CONDITION}?|cbn?z", insn.op)
            jump = "pc" in _written(insn) or re.fullmatch(f"bx{CONDITION}?|tb[bh]", insn.op)
            conditional = insn.op.startswith("cb") or re.search(
                f"^(b|bx|pop|ldm|ldmia|ldr|add|mov){CONDITION}$", insn.op)
            if branch and (target := int(re.search(r"(\w+) <", insn.operands)[1], 16)) in index:
                work.append((index[target], after))
            if jump and not re.match("pop|ldm", insn.op) and insn.operands != "lr":
                at_jumps.append(after)
            follows = i + 1 < len(code) and code[i + 1].address == insn.address + insn.size
            if follows and (conditional or not (branch or jump or insn.op == "udf")):
                work.append((i + 1, state if jump else after))
                if re.fullmatch(f"(pop|ldm|ldmia){CONDITION}", insn.op):
                    work.append((i + 1, state))
        if not work and at_jumps:
            # What no branch leads to is a case of a switch.
            state = max(at_jumps, key=lambda state: state.fp != "caller's")
            work = [(i, state) for i, insn in enumerate(code)
                    if insn.address not in reached and insn.op != "nop"][:1]
    return reached
