# SPDX-License-Identifier: GPL-2.0
"""What make check and make check-all run.

A suite boots the boards of one architecture only, so that a change to another leaves its result
alone. With an empty cache the suites start in this order, which keeps two builds going at once.
"""
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from patchset import selection

from . import boards, builds, faults, fuzz, host_tests, limits, lint, linux, selftests
from .accuracy import corpus, runs
from .bench import report as bench
from .boards import Target
from .check import Suite
from .linux import MAINLINE, OLDEST, STABLE
from .selftests import LONG_LOOPS, RECORDS

PMU_TESTS = "counting sampling"
CODE_WALK = "code_walk deferred_sample replaced_code"
WITH_CODE_WALK = f"user_chain_* {CODE_WALK} kernel_chain registers privacy {PMU_TESTS}"
MOST_TESTS = f"{WITH_CODE_WALK} {RECORDS} user_chain_default"
ALL_TESTS = f"{WITH_CODE_WALK} {RECORDS} user_chain_*"
# For a tree that is too old for the counters, and so has their tests neither
CHAINS_ALONE = f"user_chain_* {CODE_WALK} kernel_chain registers {RECORDS} user_chain_default"
# On arm64 the kernel's chains, the registers and the PMU driver are stock.
USER_CHAINS = f"user_chain_* {CODE_WALK} {RECORDS} user_chain_*"
PSEUDO_NMI = "irqchip.gicv3_pseudo_nmi=1"
WITHOUT_CODE_WALK = "user_chain_* kernel_chain registers privacy"
KNOWN_LOOP = "counting.known_loop_on_each_cpu counting.known_loop_while_another_cpu_spins"
# What the stock driver must pass for a model of ours to be trusted
MODEL_TESTS = (f"{KNOWN_LOOP} sampling.one_sample_for_each_period_of_cycles "
               "sampling.one_sample_for_each_period_of_instructions")
MODES, WRAPS = "counting.modes_add_up", "counting.wraps_are_not_lost"

# One for each PMU family: ARMv7, ARM11, XScale, MIPS, LoongArch and C-SKY
FAMILIES = ("cortex-a9", "arm1176", "xscale1", "34k", "la464", "ck860")
# The builds for make accuracy that make check runs: the quickest of each architecture
QUICK_BUILDS = ("Thumb-2 clang-O2", "MIPS32 clang-O2", "LoongArch clang-Os")
MAIN_BOARDS = ("cortex-a15", "24k", "la464")
# Releases that Debian has beside the bases, and a board of each architecture to compile them for
ONLY_COMPILED = ("6.12.107", "7.2")
COMPILED_BOARDS = (*MAIN_BOARDS, "ck860", "cortex-a53", "x86-64")


def _board(name: str, base: str = STABLE, cpus: int = 1, **choices: str) -> Target:
    """With as many of the CPUs as the board can have."""
    board = boards.load(name)
    return replace(Target(board, base, cpus=min(cpus, board.max_cpus)),
                   **choices)  # type: ignore[arg-type]


def _on(target: Target, programs: str, what: str = "kselftests") -> Suite:
    return Suite(f"{what}, {target}", partial(selftests.run, target, programs))


def _kunit(target: Target) -> Suite:
    return Suite(f"KUnit, {target}", partial(selftests.kunit, target))


def _python(what: str, tests: str, base: str = STABLE, board: str = "") -> Suite:
    name = what + f", BOARD={board}" * bool(board) + f", LINUX={base}" * (base != STABLE)
    return Suite(name, partial(host_tests.python, tests, base, board))


def _compile(name: str, base: str) -> Suite:
    arch = boards.load(name).arch
    return Suite(f"W=1 and sparse, {arch.name}, LINUX={base}",
                 partial(builds.compile_series, base, arch))


def _long_loops(name: str) -> Iterator[Suite]:
    """With the overflow interrupt, and with the timer in its place."""
    for irq in ("default", "none"):
        yield _on(_board(name, irq=irq), " ".join(LONG_LOOPS), "long loops")


def _bench(name: str, part: bench.Part) -> Suite:
    return Suite(f"bench: {part.name}, BOARD={name}", partial(part.measure, _board(name)),
                 lambda figures: limits.judge(limits.read("bench", name), figures))


def _accuracy(build: corpus.Build, run: runs.Run) -> Suite:
    return Suite(f"accuracy: {run.name}, {build.section}", run.work, lambda value: limits.judge(
        limits.read("accuracy", build.section), run.figures(value)))


def _figures(quick: bool) -> Iterator[Suite]:
    """The short forms of make bench and make accuracy, or all the rest of them."""
    for name in bench.BOARDS:
        for part in bench.parts(_board(name)):
            if quick == (name in MAIN_BOARDS and part in (bench.SHORT_COMMANDS, bench.WARM)):
                yield _bench(name, part)
    for build in corpus.builds():
        for run in runs.of(Target(build.board), build):
            if run.name != runs.ON_STOCK and quick == (build.section in QUICK_BUILDS):
                yield _accuracy(build, run)


def _essential() -> Iterator[Suite]:
    yield _on(_board("cortex-a15", cpus=2), MOST_TESTS)
    yield Suite("lint", partial(lint.check_sources))
    yield _compile("24k", STABLE)
    yield Suite("the unwinder on made-up memory", partial(host_tests.unwinder))
    yield Suite("the unwinder under the fuzzer", partial(fuzz.briefly))
    yield _python("frame rules on kernels", "test_frame_rules.Essential")
    yield _on(_board("34k", cpus=2), MOST_TESTS)
    yield _python("perf on ARMv7", "test_perf.Perf")
    yield _on(_board("la464", cpus=2), MOST_TESTS)
    yield _python("perf on MIPS", "test_mips.Essential")
    yield from _figures(quick=True)
    yield from (_compile(name, STABLE) for name in ("cortex-a15", "la464"))
    yield _python("series tools", "test_glue test_series test_apply")
    yield from _long_loops("cortex-a9")
    yield _on(_board("cortex-a9", cpus=4, irq="shared"), PMU_TESTS)
    yield _on(_board("cortex-a9", cpus=2, irq="dead"), PMU_TESTS)
    yield _on(_board("cortex-a8", irq="none"), f"user_chain_default {PMU_TESTS}")
    yield _on(_board("arm11mpcore"), PMU_TESTS)
    yield _on(_board("24k", irq="none"), PMU_TESTS)
    yield _python("the kit and the event list",
                  "test_kit.GoodBoard test_kit.EventList test_kit.NamedEvent", board="24k")
    yield _python("the event list", "test_kit.EventList", board="cortex-a8")
    yield _python("flame graphs", "test_flamegraph")
    yield _python("MIPS systems", "test_systems.Mips test_systems.LocalLine", board="34k")
    yield _python("the lab's guests", "test_guest")
    yield _python("the lab's commands and cache", "test_lab")
    yield _python("the lab's kept results and limits", "test_results")
    yield _python("habits of programs", "test_habits", board="cortex-a15")
    yield _kunit(_board("cortex-a15"))
    yield Suite("MIPS event mapping beside stock", partial(host_tests.mips_events, STABLE))


def _every_board() -> Iterator[Suite]:
    for name in boards.names():
        # The kselftests expect all CPUs to have one PMU.
        if boards.load(name).has_our_driver and not boards.load(name).second_cpu:
            yield _on(_board(name, cpus=4), ALL_TESTS, "all kselftests")
    for name in FAMILIES:
        # On LoongArch, none is another name for dead. C-SKY has no PMU without a node.
        yield from (_on(_board(name, cpus=2, irq=irq), PMU_TESTS)
                    for irq in boards.load(name).irqs()[1:]
                    if (name, irq) not in (("la464", "none"), ("ck860", "no-node")))
        yield from _long_loops(name)
    yield _kunit(_board("ck860"))


def _real_perf() -> Iterator[Suite]:
    yield _python("perf on ARM11", "test_arm11_xscale.Essential")
    yield _python("more of perf on ARM11, and XScale", "test_arm11_xscale.Further")
    yield _python("more of perf on MIPS", "test_mips.Further")
    yield _python("perf on LoongArch", "test_loongarch.Essential")
    yield _python("perf on C-SKY", "test_csky.Essential")
    yield _python("kernel chains on x86-64", "test_x86")
    for name in (*MAIN_BOARDS, "ck860"):
        yield _python("chains of sleepers", "test_code_walk.Sleepers", board=name)
    for name in ("24k", "la464"):
        yield _python("habits of programs", "test_habits", board=name)
    # The lab has no C++ compiler for C-SKY.
    yield _python("habits of programs", "test_habits.Compiled test_habits.Tracing", board="ck860")
    for name in ("xscale1", "la464", "ck860"):
        yield _python("the kit and the event list", "test_kit.GoodBoard test_kit.EventList",
                      board=name)
    yield _python("the kit", "test_kit.GoodBoard test_kit.BadBoard test_kit.StockKernel",
                  board="cortex-a15")
    yield _python("the kit", "test_kit.GoodBoard", board="74k")
    yield _python("the kit on a small router", "test_kit.Router")
    yield _python("flame graphs of Debian's programs", "test_shipped_names")
    for name in ("cortex-a9", "cortex-a15", "arm1176", "arm11mpcore", "xscale2", "34k", "74k",
                 "1004k"):
        yield _python("the event list", "test_kit.EventList", board=name)
    yield _python("the event lists of other Cortex-A cores", "test_kit.ListsWithoutABoard")
    yield _python("the event list of the 3A6000", "test_kit.Loongson3A6000")
    yield _python("ARM systems", "test_systems.Arm")
    yield _python("LoongArch systems", "test_systems.LocalLine", board="la464")


def _arm64() -> Iterator[Suite]:
    for base in (STABLE, MAINLINE):
        for append in ("", PSEUDO_NMI):
            yield _on(_board("cortex-a53", base, cpus=2, append=append), USER_CHAINS)
        yield _python("32-bit programs on arm64", "test_arm64.Compat", base)
    yield _on(_board("cortex-a76", cpus=2, config="16k+system", append=PSEUDO_NMI),
              f"bpf_chain {USER_CHAINS}")
    yield _python("32-bit programs with PAN and 16 KB pages", "test_arm64.WithPanAndLargePages")
    yield _python("native programs on arm64", "test_arm64.Native")
    yield _python("habits of programs", "test_habits", board="cortex-a53")


def _other_kernels() -> Iterator[Suite]:
    """A kernel takes minutes to build, so most that are without the code walk differ in more."""
    yield _on(_board("cortex-a15", cpus=2, config="frame-pointer+no-code-walk"), WITHOUT_CODE_WALK)
    yield _python("perf with the kernel's frame pointers", "test_perf.FramePointerKernel")
    yield _on(_board("24k", config="router+no-code-walk"), "user_chain_* registers privacy")
    yield _python("MIPS without symbols", "test_mips.SmallFlash")
    yield _on(_board("la464", cpus=2, config="no-code-walk"), WITHOUT_CODE_WALK)
    yield _on(_board("la464", cpus=2, config="orc"), "kernel_chain")
    yield _python("LoongArch with its other unwinders", "test_loongarch.OtherUnwinders")
    yield _python("BPF and evicted text", "test_code_walk.Bpf test_code_walk.EvictedText",
                  board="cortex-a15")
    yield _python("BPF, evicted text, and names on the host",
                  "test_code_walk.Bpf test_code_walk.EvictedText test_code_walk.NamesOnTheHost",
                  board="24k")


def _models() -> Iterator[Suite]:
    """The counters wrap once for each set of registers, as the other boards share their code."""
    for name in ("cortex-a8", "cortex-a9", "cortex-a15"):
        yield _on(_board(name, cpus=4, kernel="stock"), KNOWN_LOOP)
    for name in ("arm1176", "xscale1", "xscale2", "34k", "la464"):
        yield _on(_board(name, cpus=2, kernel="stock"), f"{MODEL_TESTS} {MODES} {WRAPS}")
    # The stock driver misses that the 1004K's counters are per thread, so that has one CPU.
    for name in ("arm1136", "24k", "74k", "1004k", "mips64"):
        yield _on(_board(name, kernel="stock"), f"{MODEL_TESTS} {MODES}")
    # This stock driver has one mode filter for all events.
    yield _on(_board("ck860", kernel="stock", irq="with-reg"), f"{MODEL_TESTS} {WRAPS}")
    yield _python("the C-SKY model", "test_csky_model.Model")
    yield _python("GCC's tests on the C-SKY model", "test_csky_model.Torture")


def _beside_stock() -> Iterator[Suite]:
    yield _python("ARMv7 beside stock", "test_beside_stock")
    yield _python("ARM11 and XScale beside stock", "test_arm11_xscale.BesideStock")
    yield _python("MIPS beside stock", "test_mips.BesideStock")
    yield _python("LoongArch beside stock", "test_loongarch.BesideStock")
    yield _python("C-SKY beside stock", "test_csky.BesideStock")
    for name in ("cortex-a15", "big-little", *FAMILIES):
        yield _python("everyday commands beside stock", "test_everyday", board=name)
    for name in dict.fromkeys(fault.board for fault in faults.FAULTS):
        yield Suite(f"faults of stock, BOARD={name}", partial(faults.check, name))
    for name in (*MAIN_BOARDS, "arm1176", "xscale1", "ck860"):
        yield _python("suites of others", "test_outside.OwnTests", board=name)
    for name in ("cortex-a15", "74k"):
        yield _python("Debian's perf and stress-ng", "test_outside.Debian", board=name)


def _mainline() -> Iterator[Suite]:
    """One board for each architecture. Only this base has PREEMPT_RT for ARM and LoongArch."""
    for name in ("cortex-a15", "34k", "ck860"):
        yield _on(_board(name, MAINLINE, cpus=2), MOST_TESTS)
    yield _on(_board("la464", MAINLINE, cpus=2, config="rt"), MOST_TESTS)
    yield _python("perf on ARMv7", "test_perf.Perf", MAINLINE)
    yield _python("perf on MIPS", "test_mips.Essential", MAINLINE)
    yield _python("perf on C-SKY", "test_csky.Essential", MAINLINE)
    yield _python("perf on LoongArch with PREEMPT_RT", "test_loongarch.RealTime", MAINLINE)
    for name in ("cortex-a8", "24k"):
        yield _python("the kit and the event list", "test_kit.GoodBoard test_kit.EventList",
                      MAINLINE, name)

    debug = _board("cortex-a15", MAINLINE, cpus=2, config="debug+rt")
    yield _on(debug, f"user_chain_default {CODE_WALK} kernel_chain registers "
                     "sampling.cpu_samples_after_hotplug")
    yield _on(replace(debug, irq="none"), "sampling.throttled_event_comes_back "
                                          "sampling.cpu_samples_after_hotplug")
    yield _python("perf with a Thumb-2 kernel", "test_perf.ThumbKernel", MAINLINE)
    yield from map(_kunit, (debug, _board("ck860", MAINLINE)))
    yield Suite(f"MIPS event mapping beside stock, LINUX={MAINLINE}",
                partial(host_tests.mips_events, MAINLINE))
    yield Suite(f"C-SKY's registers in perf, LINUX={MAINLINE}", partial(host_tests.csky_registers))


def _other_releases() -> Iterator[Suite]:
    for name in ("cortex-a15", "24k"):
        yield _on(_board(name, OLDEST, cpus=2), CHAINS_ALONE)
    for release in ONLY_COMPILED:
        for name in COMPILED_BOARDS:
            yield Suite(f"compiles, BOARD={name} on Linux {release}",
                        partial(builds.compile_on_release, release, boards.load(name).arch))
    yield _python("a user's own tree", "test_own_tree")


def _without_a_boot() -> Iterator[Suite]:
    yield _python("frame rules on more kernels", "test_frame_rules.Further")
    yield _python("round trip through a whole kernel tree", "test_whole_tree")
    for name, wanted in builds.configurations().items():
        yield Suite(f"configuration {name}, LINUX={wanted['base']}",
                    partial(builds.compile_configuration, name, wanted))
    # Only the patches for mainline are posted. Those for an older tree are applied all at once.
    for name in builds.PATCH_BOARDS:
        yield Suite(f"each patch in turn, BOARD={name} LINUX={MAINLINE}",
                    partial(builds.compile_each_patch, MAINLINE, name))
    yield from (_compile(name, MAINLINE) for name in builds.PATCH_BOARDS)
    yield Suite(f"the manual and the bindings, LINUX={MAINLINE}",
                partial(lint.check_manual, MAINLINE))


def boards_for(base: str) -> list[str]:
    arches = selection.choose(linux.tree(base)).arches
    return [name for name in MAIN_BOARDS if boards.load(name).arch.linux in arches]


def for_own_tree(targets: list[Target]) -> list[Suite]:
    tests = MOST_TESTS if linux.has_counters(targets[0].linux) else CHAINS_ALONE
    return [_on(replace(target, cpus=max(target.cpus, min(2, target.board.max_cpus))),
                USER_CHAINS if target.board.arch.compat else tests) for target in targets]


def listed(everything: bool) -> list[Suite]:
    suites = [*_essential()]
    if everything:
        suites += [*_every_board(), *_other_kernels(), *_mainline(), *_other_releases(), *_arm64(),
                   *_real_perf(), *_models(), *_beside_stock(), *_figures(quick=False),
                   *_without_a_boot()]
    # make check runs a few of the suites that belong to a larger set.
    return [*{(suite.name, repr(suite.work)): suite for suite in suites}.values()]
