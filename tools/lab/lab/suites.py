# SPDX-License-Identifier: GPL-2.0
"""What make check and make check-all run."""
import os
import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from patchset import BASES

from . import LAB, boards, builds, faults, fuzz, guest, lint, root, tap, userspace
from .boards import Target
from .tap import Result

PMU_TESTS = "counting sampling"
# From this word on, the kernel follows frame records and does not read the code.
RECORDS = "records:"
WITH_CODE_WALK = f"user_chain_* code_walk replaced_code kernel_chain registers privacy {PMU_TESTS}"
MOST_TESTS = f"{WITH_CODE_WALK} {RECORDS} user_chain_default"
ALL_TESTS = f"{WITH_CODE_WALK} {RECORDS} user_chain_*"
# With the CPUs that the stock driver can use. It misses that the 1004K's counters are per thread.
MIPS_BOARDS = {"24k": 1, "34k": 2, "74k": 1, "1004k": 1, "mips64": 1}
OLDER_ARM_BOARDS = ("arm1136", "arm1176", "xscale1", "xscale2")
HOST_TESTS = ("walks", "arm_code_walks", "mips_rules", "loongarch_walks", "csky_walks")
KNOWN_LOOP = "counting.known_loop_on_each_cpu counting.known_loop_while_another_cpu_spins"
# What the stock driver must pass for a model of ours to be trusted.
MODEL_TESTS = (f"{KNOWN_LOOP} counting.wraps_are_not_lost counting.modes_add_up "
               "sampling.one_sample_for_each_period_of_cycles "
               "sampling.one_sample_for_each_period_of_instructions")
# The stock driver has one mode filter for all events.
CSKY_MODEL_TESTS = MODEL_TESTS.replace("counting.modes_add_up ", "")

NO_CONSOLE = "the kernel has no console"


@dataclass
class Suite:
    name: str
    run: Callable[[], list[Result]]


def _selftests(target: Target, programs: str,
               timeout: float = guest.DEFAULT_TIMEOUT) -> list[Result]:
    """Each word is a program, a pattern of programs, or PROGRAM.TEST for a single test.

    For one variant of a test, TEST is its full name.
    """
    script = ["cd /selftests", f"grep -q . /proc/consoles || echo {NO_CONSOLE}"]
    for word in programs.split():
        if word == RECORDS:
            # The kernel lowers its limit on the rate for good when samples are slow.
            script.append("sysctl -qw kernel.perf_event_code_walk=0 "
                          "kernel.perf_event_max_sample_rate=100000 "
                          "kernel.perf_cpu_time_max_percent=0; mode=', by records'")
            continue
        program, _, test = word.partition(".")
        choice = test and f"-{'r' if '.' in test else 't'} {test}"
        script.append(f'for test in {program}; do echo "== $test$mode"; '
                      f'./$test {choice} 2>&1; done')
    outcome = guest.run(target, guest.Job(
        "\n".join([*script, "true"]).encode(), timeout=timeout,
        programs=[userspace.selftests(target.board.arch, target.linux)]))
    parts = re.split(r"^== (.*)\n", outcome.text, flags=re.MULTILINE)[1:]
    results = [replace(result, name=f"{program}: {result.name}")
               for program, text in zip(parts[::2], parts[1::2]) for result in tap.parse(text)]
    if "no PMU counts cycles" in outcome.text:
        results.append(Result("every board has a PMU", "failed"))
    if NO_CONSOLE in outcome.text:
        results.append(Result("every board has a console", "failed"))
    return results + _trouble(outcome)


def _trouble(outcome: guest.Outcome) -> list[Result]:
    if not outcome.trouble:
        return []
    return [Result(outcome.trouble, "failed", outcome.console.decode(errors="replace")[:6000])]


def _fault(fault: faults.Fault) -> list[Result]:
    """A fault counts as fixed only if its test fails on stock, which may warn or hang."""
    stock = _selftests(fault.target("stock"), fault.test, timeout=120)
    shown = any(result.verdict == "failed" and ": " in result.name and
                not result.name.endswith(": plan") for result in stock)
    return [Result("fails on stock", "passed" if shown else "failed"),
            *_selftests(fault.target("patched"), fault.test)]


def _kunit(target: Target) -> list[Result]:
    outcome = guest.run(replace(target, append="kunit.enable=1 kunit.autorun=1 log_buf_len=1M"),
                        guest.Job(b"dmesg"))
    log = re.sub(r"^\[.*?\] ", "", outcome.text, flags=re.MULTILINE)
    return tap.parse(log, indent=" " * 4) + _trouble(outcome)


def _on_host(program: Path) -> list[Result]:
    return tap.parse(subprocess.run(root.command([root.inside(program)]), stdout=subprocess.PIPE,
                                    stderr=subprocess.STDOUT, text=True).stdout)


def _steppers() -> list[Result]:
    return [result for name in HOST_TESTS for result in _on_host(userspace.steppers() / name)]


def _unittest(module: str, base: str = BASES[0]) -> list[Result]:
    """In a process of its own, as these tests start make and change their environment."""
    env = {name: value for name, value in os.environ.items()
           if name not in boards.VARIABLES and not name.startswith("MAKE")}
    done = subprocess.run([sys.executable, LAB / "tests/run.py", module], text=True,
                          stdout=subprocess.PIPE, env={**env, "LINUX": base})
    return tap.parse(done.stdout)


def _on(target: Target, programs: str) -> Suite:
    return Suite(f"kselftests, {target}", partial(_selftests, target, programs))


def _board(name: str, base: str, **choices: str | int) -> Target:
    return replace(Target(boards.load(name), linux=base), **choices)  # type: ignore[arg-type]


def _essential(base: str) -> Iterator[Suite]:
    a8, a9, a15 = (_board(f"cortex-{core}", base) for core in ("a8", "a9", "a15"))
    yield _on(replace(a15, cpus=2), MOST_TESTS)
    yield Suite(f"KUnit, {a15}", partial(_kunit, a15))
    yield _on(replace(a9, cpus=4, irq="shared"), PMU_TESTS)
    yield _on(replace(a8, irq="none"), f"user_chain_default {PMU_TESTS}")
    yield _on(replace(a9, cpus=2, irq="dead"), "sampling")
    yield Suite(f"perf, LINUX={base}", partial(_unittest, "test_perf.Perf", base))

    k24, k34 = _board("24k", base), _board("34k", base, cpus=2)
    yield _on(k34, MOST_TESTS)
    yield _on(replace(k24, irq="none"), PMU_TESTS)
    yield Suite(f"perf on MIPS, LINUX={base}", partial(_unittest, "test_mips.Essential", base))
    yield Suite(f"the kit and the event lists, LINUX={base}",
                partial(_unittest, "test_kit.Essential", base))
    yield Suite(f"MIPS event mapping beside stock, LINUX={base}",
                lambda: _on_host(userspace.mips_events(base) / "compare"))

    la464 = _board("la464", base, cpus=2)
    yield _on(_board("arm11mpcore", base), PMU_TESTS)
    yield _on(la464, MOST_TESTS)
    for arch in (a15.board.arch, k24.board.arch, la464.board.arch):
        yield Suite(f"W=1 and sparse, {arch.name}, LINUX={base}",
                    partial(builds.compile_series, base, arch))


def _every_board(base: str) -> Iterator[Target]:
    return (_board(board.name, base, cpus=min(board.max_cpus, 4))
            for board in map(boards.load, boards.names()) if board.has_pmu)


def _further(base: str) -> Iterator[Suite]:
    yield from (_on(target, ALL_TESTS) for target in _every_board(base))
    yield Suite(f"more of perf on MIPS, LINUX={base}",
                partial(_unittest, "test_mips.Further", base))
    yield Suite(f"perf on ARM11, LINUX={base}",
                partial(_unittest, "test_arm11_xscale.Essential", base))
    yield Suite(f"perf on LoongArch, LINUX={base}",
                partial(_unittest, "test_loongarch.Essential", base))
    yield Suite(f"KUnit, {_board('ck860', base)}", partial(_kunit, _board("ck860", base)))
    yield Suite(f"perf on C-SKY, LINUX={base}", partial(_unittest, "test_csky.Essential", base))
    yield Suite(f"kernel chains on x86-64, LINUX={base}", partial(_unittest, "test_x86", base))
    for arch in (boards.load(name).arch for name in ("xscale1", "ck860", "x86-64")):
        yield Suite(f"W=1 and sparse, {arch.name}, LINUX={base}",
                    partial(builds.compile_series, base, arch))
    yield Suite(f"more of perf on ARM11, and XScale, LINUX={base}",
                partial(_unittest, "test_arm11_xscale.Further", base))
    yield Suite(f"more kits and event lists, LINUX={base}",
                partial(_unittest, "test_kit.Further", base))
    yield Suite(f"the manual and the bindings, LINUX={base}", partial(lint.check_manual, base))
    yield Suite(f"each patch in turn, LINUX={base}", partial(builds.compile_each_patch, base))
    for wanted in builds.configurations(base):
        yield Suite(f"configuration {wanted.name}, LINUX={base}",
                    partial(builds.compile_configuration, base, wanted))


def _every_wiring() -> Iterator[Suite]:
    for target in _every_board(BASES[0]):
        for irq in target.board.irqs()[1:]:
            yield _on(replace(target, irq=irq, cpus=min(target.cpus, 2)), PMU_TESTS)


def _arm_beside_stock() -> Iterator[Suite]:
    for target in _every_board(BASES[0]):
        if target.board.name.startswith("cortex"):
            yield _on(replace(target, kernel="stock"), KNOWN_LOOP)

    yield Suite("ARM beside stock", partial(_unittest, "test_beside_stock"))


def _older_arm_beside_stock() -> Iterator[Suite]:
    for name in OLDER_ARM_BOARDS:
        target = _board(name, BASES[0])
        yield _on(replace(target, kernel="stock"), MODEL_TESTS)
    yield Suite("ARM11 and XScale beside stock",
                partial(_unittest, "test_arm11_xscale.BesideStock"))


def _loongarch_beside_stock() -> Iterator[Suite]:
    target = _board("la464", BASES[0], cpus=2)
    yield _on(replace(target, kernel="stock"), MODEL_TESTS)
    yield Suite("LoongArch beside stock", partial(_unittest, "test_loongarch.BesideStock"))


def _csky_beside_stock() -> Iterator[Suite]:
    target = _board("ck860", BASES[0], irq="with-reg")
    yield Suite("the C-SKY model", partial(_unittest, "test_csky_model.Model"))
    yield Suite("GCC's tests on the C-SKY model", partial(_unittest, "test_csky_model.Torture"))
    yield _on(replace(target, kernel="stock"), CSKY_MODEL_TESTS)
    yield Suite("C-SKY beside stock", partial(_unittest, "test_csky.BesideStock"))


def _mips_beside_stock() -> Iterator[Suite]:
    for name, cpus in MIPS_BOARDS.items():
        target = _board(name, BASES[0], cpus=cpus, kernel="stock")
        yield _on(target, MODEL_TESTS)
    yield Suite("MIPS beside stock", partial(_unittest, "test_mips.BesideStock"))


def listed(everything: bool) -> Iterator[Suite]:
    yield from _essential(BASES[0])
    yield Suite("steppers on made-up memory", _steppers)
    yield Suite("steppers under the fuzzer", fuzz.briefly)
    yield Suite("frame rules on kernels", partial(_unittest, "test_frame_rules.Essential"))
    yield Suite("series tools", partial(_unittest, "test_series"))
    yield Suite("lab", partial(_unittest, "test_lab"))
    yield Suite("lint", lint.check_sources)
    if not everything:
        return

    yield Suite("steppers on real code", partial(_unittest, "test_steppers"))
    yield from _further(BASES[0])
    yield _on(_board("cortex-a15", BASES[0], config="frame-pointer"), "kernel_chain")
    yield Suite("perf with the kernel's frame pointers",
                partial(_unittest, "test_perf.FramePointerKernel"))
    yield Suite("BPF, evicted text, and names on the host", partial(_unittest, "test_code_walk"))
    yield from _every_wiring()
    yield from _arm_beside_stock()
    yield from _older_arm_beside_stock()
    yield from _loongarch_beside_stock()
    for config in ("orc", "guess"):
        yield _on(_board("la464", BASES[0], config=config, cpus=2), "kernel_chain")
    yield Suite("LoongArch with its other unwinders",
                partial(_unittest, "test_loongarch.OtherUnwinders"))
    yield from _csky_beside_stock()
    yield from _mips_beside_stock()
    yield from (Suite(f"fault of stock on {fault.board}: {fault.what}", partial(_fault, fault))
                for fault in faults.FAULTS)
    yield Suite("suites of others", partial(_unittest, "test_outside"))
    yield Suite("MIPS without symbols", partial(_unittest, "test_mips.SmallFlash"))
    yield Suite("frame rules on more kernels", partial(_unittest, "test_frame_rules.Further"))
    yield from _essential("mainline")
    yield from _further("mainline")
    debug = _board("cortex-a15", "mainline", config="debug", cpus=2)
    yield Suite(f"KUnit, {debug}", partial(_kunit, debug))
    yield _on(debug, "user_chain_default code_walk replaced_code kernel_chain registers "
                     "sampling.cpu_samples_after_hotplug")
    yield _on(replace(debug, irq="none"), "sampling.throttled_event_comes_back "
                                          "sampling.cpu_samples_after_hotplug")
    yield Suite("perf with a Thumb-2 kernel",
                partial(_unittest, "test_perf.ThumbKernel", "mainline"))
    yield Suite("round trip through a whole kernel tree", partial(_unittest, "test_whole_tree"))
    yield Suite("C-SKY's registers in perf, LINUX=mainline",
                lambda: _on_host(userspace.csky_registers() / "check"))
