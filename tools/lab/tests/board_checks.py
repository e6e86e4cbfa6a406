# SPDX-License-Identifier: GPL-2.0
"""Checks with the real perf that hold on more than one architecture."""
import re
from collections import Counter
from dataclasses import replace
from xml.etree import ElementTree

import kernel_edges
from lab import boards, guest, kernel
from support import BASE, CHAINS, LabTest

# A leaf, below a frame that is based on the frame register, below a system call's caller.
NESTED = """
    #include <alloca.h>
    #include <unistd.h>
    volatile int n = 8;
    __attribute__((noinline)) void leaf(void) { while (++n < 9000000); }
    __attribute__((noinline)) void middle(void)
    {
        volatile char *room = alloca(n);

        leaf();
        usleep(1000);
        *room = 0;
    }
    __attribute__((noinline)) void outer(void) { middle(); n++; }
    int main(void) { outer(); return !n; }"""


def fold(text):
    """Counts the stacks in the output of perf script: the command, then the outermost frame."""
    stacks = Counter()
    for sample in filter(str.strip, text.split("\n\n")):
        frames = re.findall(r"^\s+[\da-f]+ (.+) \((.*)\)$", sample, re.MULTILINE)
        stacks[(sample.split()[0], *(symbol + "_[k]" * ("kernel" in dso)
                                     for symbol, dso in reversed(frames)))] += 1
    return stacks


def chains(text):
    """Innermost frame first."""
    return [" ".join(reversed(stack[1:])).replace("_[k]", "") for stack in fold(text).elements()]


def built_modules(board, which="patched"):
    return kernel.build(boards.load(board).arch, BASE, which, "default") / "modules"


class BoardTest(LabTest):
    def run_program(self, board, source, script, flags="", **variables):
        (self.scratch / "a.c").write_text(source)
        self.succeeds(self.make("cross", BOARD=board, SHARE=self.scratch,
                                CMD=f"$CC -O2 -g -static -Wl,-X {flags} a.c -o a"))
        return self.output(script, BOARD=board, SHARE=self.scratch, **variables)

    def with_options(self, name, options, script, which="patched", irq="default"):
        """The script's output on a board that gives QEMU more options."""
        board = boards.load(name)
        target = boards.Target(replace(board, machine=f"{board.machine} {options}"), BASE, which,
                               irq=irq)
        return guest.run(target, guest.Job(script.encode())).check().text

    def check_make_run(self, board, **variables):
        text = self.succeeds(self.make("run", BOARD=board, OUT=self.scratch, **variables))
        self.assertRegex(text, r"\d+ +instructions")
        self.assertIn("luaV_execute", text)
        self.assertIn((self.scratch / "perf.data").read_bytes()[:8], (b"PERFILE2", b"2ELIFREP"))
        graph = "".join(ElementTree.parse(self.scratch / "flamegraph.svg").getroot().itertext())
        self.assertIn("luaV_execute", graph)
        whole = float(re.search(r"\(([\d.]+)%\) reach main", text)[1])
        print(f"# {board}: {whole}% reach main")
        # Up to 2.4% of the samples fall before main, or after it.
        self.assertGreater(whole, 97)
        self.assertNotIn(";$t;", (self.scratch / "stacks.folded").read_text())
        self.assertIn("auxsort", graph)

    def check_dwarf(self, board):
        found = chains(self.run_program(
            board, NESTED,
            f"perf record -q -e cycles -c 200003 --call-graph dwarf /share/a; {CHAINS}"))
        in_leaf = [chain for chain in found if chain.startswith("leaf")]
        self.assertGreater(len(in_leaf), 100)
        self.assertEqual({" ".join(chain.split()[:4]) for chain in in_leaf},
                         {"leaf middle outer main"})

        found = chains(self.output(
            f"perf record -q -e sched:sched_switch --call-graph dwarf /share/a; {CHAINS}",
            BOARD=board, SHARE=self.scratch))
        # __schedule can be the first in its section, and then has a second name.
        self.assertRegex("\n".join(found),
                         r"__sched(ule|_text_start) schedule do_nanosleep .* middle outer main")

    def check_uretprobe(self, board):
        stacks = fold(self.run_program(
            board, NESTED, "perf probe -q -x /share/a 'middle%return' && "
                           f"perf record -q -g -e cycles -e 'probe_a:*' /share/a && {CHAINS}",
            boards.load(board).arch.frame_pointer_cflags))
        self.assertEqual({stack[-4:] for stack in stacks if stack[-1] == "leaf"},
                         {("main", "outer", "middle", "leaf")})

    def check_kernel_frames(self, board, config="default", tracer="nop", which="patched",
                            from_pc=True, most_wrong=0):
        arch = boards.load(board).arch
        script = kernel_edges.SCRIPT
        # Its board has few devices for find to go through.
        if arch.linux == "csky":
            script = script.replace("1 2 3 4 5 6 7 8", "$(seq 64)")
        if tracer != "nop":
            script = (f"echo {tracer} >/sys/kernel/tracing/current_tracer; " +
                      script.replace("1 2 3 4 5 6 7 8", "1").replace("20011", "200003")
                      .replace("perf script", "echo nop >/sys/kernel/tracing/current_tracer; "
                                              "perf script"))
        calls = kernel_edges.Calls(arch, kernel.build(arch, BASE, which, config))
        samples = self.output(script, BOARD=board, CONFIG=config, KERNEL=which)
        edges, wrong = calls.judge(samples, from_pc=from_pc)
        print(f"# {board} {config} {tracer}: {len(wrong)} wrong among {edges} calls")
        self.assertGreater(edges, 5000 if tracer == "nop" else 2000)
        if len(wrong) > most_wrong * edges:
            self.assertEqual(sorted({*wrong})[:20], [])

        # The judge itself is tried on chains that have lost frames.
        edges, wrong = calls.judge(samples, step=2)
        print(f"# with frames left out, {len(wrong)} of {edges} calls are found wrong")
        self.assertGreater(len(wrong), 0.9 * edges)

    def module_and_probe_chains(self, board, which="patched"):
        modules = built_modules(board, which)
        return "\n".join(chains(self.output(f"""
            insmod /share/binfmt_misc.ko
            mount -t binfmt_misc none /proc/sys/fs/binfmt_misc
            printf '%s\\n' 'p:in vfs_write' 'r:out vfs_write' >/sys/kernel/tracing/kprobe_events
            perf record -q -g -e kmem:kmalloc -e 'kprobes:*' \\
                sh -c 'echo :a:E::a::/bin/sh: >/proc/sys/fs/binfmt_misc/register'
            {CHAINS}""", BOARD=board, KERNEL=which, SHARE=modules)))

    def check_module_and_probes(self, board, entry):
        """entry: the name of the code that a system call goes through."""
        found = self.module_and_probe_chains(board)
        for start in (r".*kmalloc.* bm_register_write vfs_write ", "vfs_write ", ""):
            self.assertRegex(found, rf"(?m)^{start}ksys_write {entry}")
