# SPDX-License-Identifier: GPL-2.0
"""Suites that others have written. Whatever passes on stock Linux must pass with the series."""
import re

from lab import boards, debian, guest, linux, recipe, tap
from support import BASE, BOARD, BUSY, LabTest

DEBIAN = {"cortex-a15": ("trixie", "armhf"), "74k": ("bookworm", "mipsel")}
DEBIAN_PERF = "/corpus/bin/perf"
STRESS_NG = "/corpus/bin/stress-ng --perf --cpu 1 --cpu-ops 20 --cpu-method int32 --temp-path /tmp"
# The event hangs up before the exiting child has sent SIGCHLD. If that lets the test preempt the
# child, it gives up after 1,000 polls. Under SCHED_FIFO both have one priority, and neither does.
RACY_TEST = "Number of exit events"


def shipped(suite, architecture):
    packages = debian.foreign(suite, architecture, ["linux-perf", "stress-ng"])
    return [recipe.build(f"shipped-{name}-{architecture}", "corpus-shipped", compiler="gcc",
                         read={"/debian": packages}, inputs=[packages.name],
                         env={"PROGRAM": name, "FILE": name, "FILES": ""}) / "root"
            for name in ("perf", "stress-ng")]


def perf_test(perf):
    """Each in a run of its own, with a limit, as some never end on one CPU."""
    return (f"for n in $({perf} test list 2>&1 | sed -n 's/^ *\\([0-9]*\\): .*/\\1/p' | uniq); do "
            f"timeout 4 {perf} test $n 2>&1; done | grep -v '{RACY_TEST}'; "
            f"chrt -f 1 {perf} test '{RACY_TEST}' 2>&1; true")


def passed_perf_tests(text):
    return {name.strip() for name in re.findall(r"^ *[\d.]+: (.*): Ok$", text, re.M)}


class OutsideTest(LabTest):
    def compare(self, what, script, find_passes, least, programs=()):
        board = boards.load(BOARD)
        passes = {}
        for kernel in ("stock", "patched"):
            target = boards.Target(board, BASE, kernel,
                                   irq="with-reg" if BOARD == "ck860" else "default")
            outcome = guest.run(target, guest.Job(script.encode(), programs=programs))
            if kernel == "patched":
                outcome.check()
            passes[kernel] = find_passes(outcome.text)
        print(f"# {what} on {BOARD}: {len(passes['stock'])} pass on stock, "
              f"{len(passes['patched'])} with the series")
        self.assertGreaterEqual(len(passes["stock"]), least)
        self.assertEqual(passes["stock"] - passes["patched"], set())


class OwnTests(OutsideTest):
    """Those of the kernel's own tree."""

    def test_perf_test(self):
        self.compare("perf test", perf_test("perf"), passed_perf_tests, 30)

    def test_selftests_of_the_kernel(self):
        arch = boards.load(BOARD).arch
        built = recipe.build(f"stock-selftests-{BASE}-{arch.triplet}", "stock-selftests",
                             linux.source(BASE), compiler=arch.compiler, env=arch.environment)
        self.compare("selftests", "for test in /stock-selftests/*; do $test 2>&1; done; true",
                     lambda text: {result.name for result in tap.parse(text)
                                   if result.verdict == "passed"}, 1, [built])


class Debian(OutsideTest):
    def test_perf_test(self):
        self.compare("Debian's perf test", perf_test(DEBIAN_PERF), passed_perf_tests, 30,
                     shipped(*DEBIAN[BOARD]))

    def test_perf_and_stress_ng(self):
        perf = DEBIAN_PERF
        self.compare(
            "Debian's perf and stress-ng",
            f"{perf} stat -e cycles,instructions {BUSY} 2>&1; {STRESS_NG} 2>&1;"
            f"{perf} record -q -g -e cycles {BUSY}; {perf} report --stdio --sort comm -g none",
            lambda text: {*re.findall(r"\b[1-9][\d,]{5,} +(cycles|instructions|CPU Cycles|"
                                      r"Instructions)\b", text),
                          *re.findall(r"\d% +(sh)\b", text)}, 5, shipped(*DEBIAN[BOARD]))
