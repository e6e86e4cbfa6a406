# SPDX-License-Identifier: GPL-2.0
"""The real perf on the patched kernel."""
import re
from xml.etree import ElementTree

import kernel_edges
from lab import boards, kernel, profile
from support import BASE, BUSY, CHAINS, LabTest, counts

PMU = "/sys/bus/event_source/devices/armv7*"


def check_kernel_frames(test, config):
    arch = boards.load("cortex-a15").arch
    edges, wrong = kernel_edges.judge(arch, kernel.build(arch, BASE, "patched", config),
                                      test.output(kernel_edges.SCRIPT, CONFIG=config))
    print(f"# {config}: {len(wrong)} wrong among {edges} calls")
    test.assertGreater(edges, 5000)
    test.assertEqual(wrong[:10], [])


class Perf(LabTest):
    def test_make_run(self):
        text = self.succeeds(self.make("run", OUT=self.scratch))
        self.assertRegex(text, r"\d+ +instructions")
        self.assertIn("luaV_execute", text)
        self.assertGreater(float(re.search(r"\(([\d.]+)%\) reach main", text)[1]), 90)
        self.assertEqual((self.scratch / "perf.data").read_bytes()[:8], b"PERFILE2")
        graph = ElementTree.parse(self.scratch / "flamegraph.svg").getroot()
        self.assertIn("auxsort", "".join(graph.itertext()))

    def test_tracepoint_chains(self):
        for method in ("-g", "--call-graph dwarf"):
            stacks = profile.fold(self.output(
                f"perf record -q -e sched:sched_switch {method} usleep 1000; {CHAINS}"))
            asleep = [" ".join(reversed(stack)) for stack in stacks if "do_nanosleep_[k]" in stack]
            self.assertRegex(" ".join(asleep).replace("_[k]", ""),
                             r"^(__traceiter_sched_switch )?__schedule schedule do_nanosleep "
                             r".*sys_clock_nanosleep")

    def test_no_kernel_frame_is_wrong(self):
        check_kernel_frames(self, "default")

    def test_uretprobe_is_seen_through(self):
        (self.scratch / "a.c").write_text("""
            volatile int n;
            __attribute__((noinline)) void inner(void) { while (++n < 9000000); }
            __attribute__((noinline)) void probed(void) { inner(); n++; }
            int main(void) { probed(); return !n; }""")
        self.succeeds(self.make("cross", SHARE=self.scratch,
                                CMD="$CC -O2 -marm -fno-omit-frame-pointer -static a.c -o a"))
        stacks = profile.fold(self.output(
            "perf probe -q -x /share/a 'probed%return' && "
            f"perf record -q -g -e cycles -e 'probe_a:*' /share/a && {CHAINS}", SHARE=self.scratch))
        self.assertEqual({stack[-3:] for stack in stacks if stack[-1] == "inner"},
                         {("main", "probed", "inner")})

    def test_groups(self):
        groups = "{cycles,cycles},{task-clock,cycles}"
        text = self.output(f"perf stat -x, -e '{groups}' {BUSY} 2>&1")
        first, second, third = counts(text)
        self.assertGreater(first, 10 ** 7)
        self.assertAlmostEqual(second / first, 1, places=3)
        self.assertAlmostEqual(third / first, 1, places=3)

    def test_overflow_mode(self):
        script = f"perf record -q -e cycles {BUSY} && cat {PMU}/overflow_mode {PMU}/cpus"
        for mode, variables in (("interrupt", {}), ("timer", {"IRQ": "none"}),
                                ("timer", {"IRQ": "dead"}), ("timer", {"IRQ": "no-node"}),
                                ("timer", {"APPEND": "hwpmu.use_timer"})):
            self.assertEqual(self.output(script, **variables).split(), [mode, "0"], variables)

    def test_fork_works_after_the_interrupt_is_found_dead(self):
        script = "i=0; while [ $i -lt 3000 ]; do i=$((i + 1)); done; /bin/true && echo forked"
        self.assertEqual(self.output(f"perf record -q -e cycles,branch-misses sh -c '{script}'; "
                                     f"cat {PMU}/overflow_mode", IRQ="dead"), "forked\ntimer\n")

    def test_secure_world_is_reported_once(self):
        script = f"dmesg | grep 'armv7.*secure'; perf stat -x, -e cycles,instructions {BUSY} 2>&1"
        for world, message, low, high in (("normal", "", 0.99, 1.01),
                                          ("secure", "do not count", 0, 0),
                                          ("secure-reg-access", "user mode only", 0.5, 0.999)):
            text = self.output(script, BOARD="cortex-a9", CPUS=2, WORLD=world)
            self.assertEqual(text.count("armv7_cortex_a9: "), bool(message), text)
            self.assertIn(message, text)
            cycles, instructions = counts(text)
            self.assertTrue(low <= instructions / cycles <= high, text)


class FramePointerKernel(LabTest):
    def test_no_kernel_frame_is_wrong(self):
        check_kernel_frames(self, "frame-pointer")
