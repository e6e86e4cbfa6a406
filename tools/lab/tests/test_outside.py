# SPDX-License-Identifier: GPL-2.0
"""Suites that others have written. Whatever passes on stock Linux must pass with the series."""
import re

from lab import boards, debian, guest, recipe, tap
from support import BASE, BUSY, LabTest

BOARDS = ("cortex-a15", "arm1176", "xscale1", "24k", "la464", "ck860")
STRESS_NG = "/corpus/bin/stress-ng --perf --cpu 1 --cpu-ops 20 --cpu-method int32 --temp-path /tmp"
# It gives up if it polls 1,000 times before its exiting child runs again, on either kernel.
RACY_TEST, RACY_TRIES = "Number of exit events", 10


def shipped(suite, architecture):
    packages = debian.foreign(suite, architecture, ["linux-perf", "stress-ng"])
    return [recipe.build(f"shipped-{name}-{architecture}", "corpus-shipped", compiler="gcc",
                         read={"/debian": packages}, inputs=[packages.name],
                         env={"PROGRAM": name, "FILE": name}) / "root"
            for name in ("perf", "stress-ng")]


def perf_test(perf):
    """Each in a run of its own, with a limit, as some never end on one CPU."""
    return (f"for n in $({perf} test list 2>&1 | sed -n 's/^ *\\([0-9]*\\): .*/\\1/p' | uniq); do "
            f"timeout 4 {perf} test $n 2>&1; done; for n in $(seq {RACY_TRIES}); do "
            f"timeout 4 {perf} test '{RACY_TEST}' 2>&1; done; true")


def passed_perf_tests(text):
    return {name.strip() for name in re.findall(r"^ *[\d.]+: (.*): Ok$", text, re.M)}


class Outside(LabTest):
    def compare(self, what, name, script, find_passes, least, programs=()):
        board = boards.load(name)
        passes = {}
        for kernel in ("stock", "patched"):
            target = boards.Target(board, BASE, kernel,
                                   irq="with-reg" if name == "ck860" else "default")
            outcome = guest.run(target, guest.Job(script.encode(), programs=programs))
            if kernel == "patched":
                outcome.check()
            passes[kernel] = find_passes(outcome.text)
        print(f"# {what} on {name}: {len(passes['stock'])} pass on stock, "
              f"{len(passes['patched'])} with the series")
        self.assertGreaterEqual(len(passes["stock"]), least)
        self.assertEqual(passes["stock"] - passes["patched"], set(), name)

    def check_debian(self, board, suite, architecture):
        perf, programs = "/corpus/bin/perf", shipped(suite, architecture)
        self.compare("Debian's perf test", board, perf_test(perf), passed_perf_tests, 30, programs)
        self.compare(
            "Debian's perf and stress-ng", board,
            f"{perf} stat -e cycles,instructions {BUSY} 2>&1; {STRESS_NG} 2>&1;"
            f"{perf} record -q -g -e cycles {BUSY}; {perf} report --stdio --sort comm -g none",
            lambda text: {*re.findall(r"\b[1-9][\d,]{5,} +(cycles|instructions|CPU Cycles|"
                                      r"Instructions)\b", text),
                          *re.findall(r"\d% +(sh)\b", text)}, 5, programs)

    def test_perf_test(self):
        for name in BOARDS:
            self.compare("perf test", name, perf_test("perf"), passed_perf_tests, 30)

    def test_selftests_of_the_kernel(self):
        for name in BOARDS:
            arch = boards.load(name).arch
            built = recipe.build(f"stock-selftests-{BASE}-{arch.triplet}", "stock-selftests",
                                 debian.linux(BASE), compiler=arch.compiler, env=arch.environment)
            self.compare("selftests", name,
                         "for test in /stock-selftests/*; do $test 2>&1; done; true",
                         lambda text: {result.name for result in tap.parse(text)
                                       if result.verdict == "passed"}, 1, [built])

    def test_debian_armhf(self):
        self.check_debian("cortex-a15", "trixie", "armhf")

    def test_debian_mipsel(self):
        self.check_debian("74k", "bookworm", "mipsel")
