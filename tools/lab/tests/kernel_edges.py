# SPDX-License-Identifier: GPL-2.0
"""Checks sampled kernel chains against the calls that objdump finds in vmlinux."""
import bisect
import re
import struct
from collections import defaultdict

from lab.accuracy.elf import Elf

# Stands for the target of a jump through a register.
POINTER = "a function pointer"
# Release 6 leaves local labels in the symbol table.
SYMBOL = r"^(\w+) <([^.].*)>:"
# The first, slow samples would lower the limit on the rate and leave too few to judge.
SCRIPT = ("sysctl -qw kernel.perf_cpu_time_max_percent=0; "
          "perf record -q -m 1024 -e cycles -c 20011 -g --kernel-callchains sh -c "
          "'for i in 1 2 3 4 5 6 7 8; do find /sys/devices /proc/1 | wc; done' "
          ">/dev/null 2>&1; perf script -F ip")
# No call leads to these: an exception does, or a return into the graph tracer. The next frame is
# an interrupted PC, which can happen to follow a call.
NOT_CALLED = re.compile(r".*_svc|handle_int|except_vec_vi_handler|tlb_do_page_fault_.|"
                        r"csky_(irq|pagefault|trap)|(ftrace_)?return_to_handler")
# The same holds for LoongArch's interrupt handler, and for all that it goes on to by tail calls.
LOONGARCH_HANDLER = "do_vint"
# The graph tracer publishes an entry of its return stack before it has written the entry's key.
# A sample in between can match the old key, and then gets a wrong caller from any unwinder.
PUSHES_TRACED_RETURN = re.compile(r"function_graph_enter(_regs)?|ftrace_push_return_trace")


def _arm_transfers(text):
    """(address, return address or None for a jump, target or None if it is in a register)"""
    for address, op, target in re.findall(r"^(\w+):\t(b\w*)\t(\w+)", text, re.M):
        here, direct = int(address, 16), len(target) == 8
        if direct:
            yield here, here + 4 if re.fullmatch("bl(..)?", op) else None, int(target, 16)
        elif op.startswith("bx") and target != "lr":
            yield here, None, None
    # Assembly functions can run on into the next.
    runs_on = r"^(\w+):\t(?!b\t|bx\t|pop\t|\.word|ldm).*\n\n(\w+) <"
    for before, after in re.findall(runs_on, text, re.M):
        yield int(before, 16), None, int(after, 16)


def _links(text, *pairs):
    """Functions that run on into another, or lead there once the kernel has patched them."""
    starts = {name: int(address, 16) for address, name in re.findall(SYMBOL, text, re.M)}
    for before, after in (*pairs, ("ftrace_caller", "ftrace_call"),
                          ("ftrace_call", "ftrace_graph_call"), ("ftrace_call", "ftrace_stub"),
                          ("ftrace_call", "ftrace_graph_caller")):
        if before in starts and after in starts:
            yield starts[before], None, starts[after]


def _mips_transfers(text):
    for address, op, target in re.findall(r"^(\w+):\t([bj][\w.]*)\t(?:\S*,)?(\w+)", text, re.M):
        here = int(address, 16)
        if len(target) >= 8:
            back = {"jal": here + 8, "bal": here + 8, "balc": here + 4}.get(op)
            yield here, back, int(target, 16)
        elif op in ("jr", "jrc") and target != "ra":
            yield here, None, None
    yield from _links(text, ("memcpy", "__raw_copy_from_user"), ("memset", "__bzero"))


def _loongarch_transfers(text):
    for address, op, target in re.findall(r"^(\w+):\t(b\w*)\s.*# (\w+) <", text, re.M):
        here = int(address, 16)
        yield here, here + 4 if op == "bl" else None, int(target, 16)
    for address in re.findall(r"^(\w+):\t(?:jr\s|jirl\s+\$zero)", text, re.M):
        yield int(address, 16), None, None
    yield from _links(text, ("ftrace_stub", "ftrace_graph_func"), *(
        (f"{prefix}{name}", f"__{name}_fast") for prefix in ("", "__")
        for name in ("memset", "memcpy", "clear_user", "copy_user")))


def _csky_transfers(text):
    # The entry code puts this in lr, and jumps to schedule().
    by_hand = int(re.search(r"^(\w+) <ret_from_exception>:", text, re.M)[1], 16)
    for address, op, target in re.findall(r"^(\w+):\t(b\w*|jmpi)\s[^/\n]*0x(\w{8})\t", text, re.M):
        here = int(address, 16)
        if here + 4 != by_hand:
            yield here, here + 4 if op == "bsr" else None, int(target, 16)
    for address in re.findall(r"^(\w+):\tjmp\s", text, re.M):
        yield int(address, 16), None, None


TRANSFERS = {"arm": _arm_transfers, "csky": _csky_transfers, "loongarch": _loongarch_transfers,
             "mips": _mips_transfers}


def _stored_words(elf):
    """Those of data and of literal pools, but not of the tables that list every function."""
    layout = (">" if "big endian" in elf.header else "<") + ("Q" if "ELF64" in elf.header else "I")
    # ARM copies its CPU's functions out of tables that are freed after boot.
    names = r"text|rodata|data\S*" + r"|init\.data" * (elf.arch.linux == "arm")
    sections = re.findall(rf"\] \.(?:{names}) +PROGBITS +\w+ (\w+) (\w+)", elf.header)
    for offset, size in ((int(number, 16) for number in section) for section in sections):
        size -= size % struct.calcsize(layout)
        yield from (word for word, in struct.iter_unpack(layout, elf.content[offset:offset + size]))


def _built_addresses(text):
    """MIPS and LoongArch make an address from two halves, which can lie far apart in a function."""
    for body in text.split("\n\n"):
        uppers = {int(half, 16) << 16 for half in re.findall(r"\tlui\t\w+,0x(\w+)", body)}
        uppers |= {upper | 0xffffffff << 32 for upper in uppers}
        uppers |= {(int(here, 16) & ~0xfff) + (int(pages) << 12) for here, pages in
                   re.findall(r"^(\w+):\tpcalau12i\s+\S+ (-?\d+)", body, re.M)}
        lowers = {*map(int, re.findall(r"\t(?:d?addiu|addi\.d)\s.*, ?(-?\d+)", body))}
        yield from (upper + lower for upper in uppers for lower in lowers)


class Calls:
    """The direct calls in a kernel, and the functions that each can lead to by jumps."""

    def __init__(self, arch, kernel):
        elf = Elf(arch, kernel / "vmlinux")
        text = elf.tool("objdump", "-d", "--no-show-raw-insn", "-j", ".text")
        self.names = {int(address, 16): name for address, name in re.findall(SYMBOL, text, re.M)}
        self.starts = sorted(self.names)
        self.callees, self.jumps = {}, defaultdict(set)
        for here, back, target in TRANSFERS[arch.linux](text):
            if back:
                self.callees[back] = self.function(target)
            else:
                self.jumps[self.function(here)].add(self.function(target) if target else POINTER)
        pointers = self.names.keys() & {*_stored_words(elf), *_built_addresses(text)}
        self.jumps[POINTER] = {self.names[address] for address in pointers}
        self.reach = {}

    def function(self, address):
        return self.names[self.starts[bisect.bisect_right(self.starts, address) - 1]]

    def _reached_from(self, start):
        if start not in self.reach:
            seen, work = self.reach.setdefault(start, set()), [start]
            while work:
                if (name := work.pop()) not in seen:
                    seen.add(name)
                    work += self.jumps[name]
        return self.reach[start]

    def _is_called(self, name):
        return not NOT_CALLED.fullmatch(name) and name not in self._reached_from(LOONGARCH_HANDLER)

    def judge(self, samples, step=1, from_pc=True):
        """The number of direct calls in the chains, and those that cannot lead to their callee.

        With a step of 2 each frame is paired with its caller's caller, as if one had been lost.
        Without from_pc, the caller of an interrupted function is not judged.
        """
        edges, wrong = 0, []
        for sample in samples.split("\n\n"):
            chain = [ip for word in sample.split() if (ip := int(word, 16)) >= self.starts[0]]
            if chain and PUSHES_TRACED_RETURN.fullmatch(self.function(chain[0])):
                continue
            for before, inner, back in zip([None, *chain], chain, chain[step:]):
                callee = self.function(inner)
                if not from_pc and not (before and self._is_called(self.function(before))):
                    continue
                if back in self.callees and self._is_called(callee):
                    edges += 1
                    if callee not in self._reached_from(self.callees[back]):
                        wrong.append(f"{inner:x} in {callee} <- {self.function(back)}")
        return edges, wrong
