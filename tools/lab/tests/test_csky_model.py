# SPDX-License-Identifier: GPL-2.0
"""QEMU's C-SKY target beside things that were not written here."""
import bz2
import gzip
import hashlib
import re
import subprocess

from board_checks import BoardTest
from lab import LAB, boards, debian, guest, kernel, recipe, root, toolchain, userspace
from lab.accuracy.elf import Elf
from support import BASE

BOARD = boards.load("ck860")
STOCK = boards.Target(BOARD, BASE, "stock")
# What objdump calls by another name than the model does.
NAMES = {"zextb|zexth": "zext", "sextb|sexth": "sext", "rts": "jmp", r"xtrb\d": "xtrb",
         r"lrs\.(.)": r"ld_\1", r"srs\.(.)": r"st_\1", r"(sync|bar|tlbi)\..*": r"\1",
         r".*cache\..*": "cache", "pld[rw]": "pld"}
# For jmpi, objdump shows the content of the literal and not its place.
NO_OPERANDS_COMPARED = "sync bar cache pld idly psrset psrclr tlbi bkpt jmpi".split()
BRANCHES = "bsr br bt bf bez bnez bnezad bhz blsz blz bhsz grs".split()
# Prints the steps that 100 more passes take of a narrow, a wide and a branch instruction.
STEPPER = r"""
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

static __attribute__((noipa)) int steps(int passes)
{
    int count = 0, status;
    pid_t child = fork();

    if (!child) {
        ptrace(PTRACE_TRACEME, 0, 0, 0);
        kill(getpid(), SIGSTOP);
        asm volatile("1: mov16 a0, a0; mov32 a0, a0; bnezad %0, 1b" : "+r"(passes));
        _exit(0);
    }
    for (; wait(&status) == child && WIFSTOPPED(status); count++)
        ptrace(PTRACE_SINGLESTEP, child, 0, 0);
    return count;
}

int main(void)
{
    printf("%d\n", steps(101) - steps(1));
}
"""


def our_operands(name, fields, address):
    """The registers and then the numbers, in objdump's order."""
    registers = [fields[key] for key in "zxy" if key in fields]
    numbers = [fields[key] for key in ("imm", "bank", "msb", "lsb") if key in fields]
    if name in ("push", "pop"):
        runs = ((4, fields["low"]), (15, fields["lr"]), (16, fields["high"]), (28, fields["r28"]))
        registers = [end for first, n in runs if n for end in sorted({first, first + n - 1})]
    elif name in ("ldm", "stm"):
        registers.insert(1, fields["z"] + numbers.pop() - 1)
    elif name in BRANCHES:
        numbers = [(address + numbers[0]) % 2 ** 32]
    elif name in ("lrw", "jsri"):
        numbers = [address + numbers[0] & ~3]
    elif name.startswith("cp"):
        numbers.reverse()
    return registers, numbers


def their_operands(op, text, comment):
    registers = [int(number) for number in re.findall(r"(?<!c)r(\d+)", text)]
    text = re.sub(r"(?<!c)r\d+| <[^,]*>$", "", text)
    numbers = [int(number, 0) for number in re.findall(r"0x[\da-f]+|\d+", text)]
    if op in ("lrw", "jsri"):
        numbers = [int(re.search(r"(?:0x)?([\da-f]+)(?: <.*)?$", comment)[1], 16)]
    elif found := re.fullmatch(r"[sz]ext([bh])", op):
        numbers = [7 if found[1] == "b" else 15, 0]
    elif op.startswith("xtrb"):
        numbers = [int(op[-1])]
    return [15] if op == "rts" else registers, numbers


def agrees(address, op, text, comment, answer):
    name, *pairs = answer.split()
    fields = {key: int(value) for key, value in (pair.split("=") for pair in pairs)}
    expected = next((re.sub(pattern, other, op) for pattern, other in NAMES.items()
                     if re.fullmatch(pattern, op)), op).replace(".", "_")
    if (op, name, fields.get("imm")) in (("mov", "lsli", 0), ("movf", "incf", 0),
                                         ("movt", "inct", 0)):
        del fields["imm"]
    elif name != expected:
        return False
    if name in NO_OPERANDS_COMPARED:
        return True

    registers, numbers = our_operands(name, fields, address)
    theirs = their_operands(op, text, comment)
    # A register that is both read and written can be shown once.
    return theirs in ((registers, numbers), (registers[1:], numbers) * (len({*registers[:2]}) == 1))


class Model(BoardTest):
    def test_decoder_agrees_with_objdump(self):
        decoder = recipe.build(
            "csky-decoder", "csky-decoder", debian.source("qemu"), compiler="gcc",
            inputs=[LAB / "qemu/overlay/target/csky", LAB / "tests/csky_decoder"])
        files = [kernel.build(BOARD.arch, BASE, "stock", "default") / "vmlinux",
                 *toolchain.build().glob("*/sysroot/lib/lib[cm].so.6")]
        rows = [row for file in files for row in re.findall(
            r"^ *(\w+):\t(\w+) *\t([a-z]\S*) *\t?([^\t\n]*)\t?(.*)$",
            Elf(BOARD.arch, file).tool("objdump", "-d", "-Mgpr-names=std"), re.MULTILINE)]
        answers = subprocess.run(root.command([root.inside(decoder / "print")]), text=True,
                                 input="\n".join(row[1].ljust(8, "0") for row in rows),
                                 check=True, stdout=subprocess.PIPE).stdout.splitlines()
        differ = {op: f"{code} {op} {text} {comment}: {answer}"
                  for (address, code, op, text, comment), answer in zip(rows, answers, strict=True)
                  if not agrees(int(address, 16), op, text, comment, answer)}
        print(f"# {len(rows)} instructions, with {len({row[2] for row in rows})} mnemonics")
        self.assertGreater(len(rows), 1000000)
        self.assertEqual(differ, {})

    def test_programs_print_what_they_do_on_the_host(self):
        script = "lua /share/workload.lua | tail -1 >/out/lua; cp /bin/perf /out; cd /out; " \
                 "sha512sum perf; gzip -k perf; bzip2 -k perf"
        text = guest.run(STOCK, guest.Job(script.encode(), LAB / "profile", self.scratch,
                                          [userspace.lua(BOARD.arch)])).check().text
        data = (self.scratch / "perf").read_bytes()
        self.assertEqual(text.split()[0], hashlib.sha512(data).hexdigest())
        self.assertEqual(gzip.decompress((self.scratch / "perf.gz").read_bytes()), data)
        self.assertEqual(bz2.decompress((self.scratch / "perf.bz2").read_bytes()), data)

        lua = root.inside(userspace.lua(BOARD.arch, "host", "gcc") / "bin/lua")
        on_host = root.output(root.command([lua, "/share/workload.lua"],
                                           read={"/share": LAB / "profile"}))
        self.assertEqual((self.scratch / "lua").read_text().strip(), on_host.splitlines()[-1])

    def test_ptrace_steps_one_instruction_at_a_time(self):
        (self.scratch / "a.c").write_text(STEPPER)
        self.succeeds(self.make("cross", BOARD=BOARD.name, SHARE=self.scratch,
                                CMD="$CC -O2 -static a.c -o a"))
        done = self.guest("/share/a", BOARD=BOARD.name, KERNEL="stock", SHARE=self.scratch)
        self.assertEqual(self.succeeds(done), "300\n")

    def test_unknown_instruction_is_illegal_and_logged(self):
        (self.scratch / "a.c").write_text('int main(void) { asm(".short 0xf400, 0"); }')
        self.succeeds(self.make("cross", BOARD=BOARD.name, SHARE=self.scratch,
                                CMD="$CC -static a.c -o a"))
        done = self.guest("/share/a; kill -l $?", BOARD=BOARD.name, KERNEL="stock",
                          SHARE=self.scratch)
        # This is the signal that Linux sends from that exception.
        self.assertEqual(self.succeeds(done), "TRAP\n")
        self.assertIn("no instruction f4000000", done.stderr)


class Torture(BoardTest):
    def test_gcc_execute_tests(self):
        tests = recipe.build("gcc-torture", "gcc-torture", debian.binary("gcc-14-source"),
                             compiler=BOARD.arch.compiler)
        script = b'cd /tmp; for t in /torture/bin/*; do $t >/dev/null 2>&1 || echo "${t##*/}"; done'
        failed = guest.run(STOCK, guest.Job(script, programs=[tests], timeout=1800)).check().text
        count = len(list((tests / "torture/bin").iterdir()))
        print(f"# {count} ran. Not compiled:", *(tests / "torture/left-out").read_text().split())
        self.assertGreater(count, 1600)
        self.assertEqual(failed.split(), [])
