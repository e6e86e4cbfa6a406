# SPDX-License-Identifier: GPL-2.0
"""The real perf on the patched kernel."""
import re

from board_checks import BoardTest, chains, fold
from lab import boards, kernel
from lab.accuracy.elf import Elf
from support import BASE, BUSY, CHAINS, counts

BOARD = "cortex-a15"
PMU = "/sys/bus/event_source/devices/armv7*"


def check_kprobes(test, config, callers="ksys_write( __se_sys_write)?"):
    """On a first instruction and all through its caller, as breakpoints and then as branches."""
    arch = boards.load(BOARD).arch
    elf = Elf(arch, kernel.build(arch, BASE, "patched", config) / "vmlinux")
    start = next(start for start, name, _ in elf.functions if name == "ksys_write")
    end = min(other for other, _, _ in elf.functions if other > start)
    offsets = " ".join(str(insn.address - start) for insn in elf.instructions(start, end))
    found = chains(test.output(f"""
        cd /sys/kernel/tracing
        echo 'p:entry vfs_write' >kprobe_events
        # Some instructions cannot be probed.
        for n in {offsets}; do echo "p:at$n ksys_write+$n" >>kprobe_events; done 2>/dev/null
        test "$(wc -l <kprobe_events)" -gt 30 || exit 1
        cd /tmp
        for optimized in 0 1; do
            sysctl -qw debug.kprobes-optimization=$optimized 2>/dev/null
            echo 1 >/sys/kernel/tracing/events/kprobes/enable; usleep 200000
            perf record -q -g -e kprobes:entry sh -c 'echo >/dev/null'; {CHAINS}
        done""", CONFIG=config))
    test.assertEqual(len(found), 2)
    for chain in found:
        test.assertRegex(chain, f"^vfs_write {callers} _*ret_fast_syscall")


class Perf(BoardTest):
    def test_make_run(self):
        self.check_make_run(BOARD)

    def test_tracepoint_chains(self):
        for method in ("-g", "--call-graph dwarf"):
            stacks = fold(self.output(
                f"perf record -q -e sched:sched_switch {method} usleep 1000; {CHAINS}"))
            asleep = [" ".join(reversed(stack)) for stack in stacks if "do_nanosleep_[k]" in stack]
            self.assertRegex(" ".join(asleep).replace("_[k]", ""),
                             r"^(__traceiter_sched_switch )?__schedule schedule do_nanosleep "
                             r".*sys_clock_nanosleep")

    def test_no_kernel_frame_is_wrong(self):
        self.check_kernel_frames(BOARD)

    def test_kprobes_have_their_callers(self):
        check_kprobes(self, "default")

    def test_uretprobe_is_seen_through(self):
        self.check_uretprobe(BOARD)

    def test_stack_dump_at_the_top_of_memory(self):
        source = r"""int main(void) {
            asm("mov r0, #0x100000; sub sp, #4; 1: subs r0, #1; bne 1b; add sp, #4" ::: "r0");
        }"""
        text = self.run_program("cortex-a15", source, """
            echo 0 >/proc/sys/kernel/randomize_va_space
            perf record -q -e cycles:u -c 20011 --call-graph dwarf /share/a
            perf report -D | grep 'PERF_RECORD_SAMPLE'""")
        sizes = [int(size, 16) for size in re.findall(r"\[0x(\w+)\]: PERF_RECORD_SAMPLE", text)]
        self.assertGreater(len(sizes), 50)
        self.assertEqual({size % 8 for size in sizes}, {0})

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


class FramePointerKernel(BoardTest):
    """Without the code walk, a function that has no frame record yet hides its caller."""

    def test_no_later_kernel_frame_is_wrong(self):
        self.check_kernel_frames(BOARD, "frame-pointer+no-code-walk", from_pc=False)

    def test_kprobes_have_their_later_callers(self):
        check_kprobes(self, "frame-pointer+no-code-walk", "__se_sys_write")


class ThumbKernel(BoardTest):
    def test_kprobes_have_their_callers(self):
        check_kprobes(self, "debug+rt")
