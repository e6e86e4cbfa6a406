# SPDX-License-Identifier: GPL-2.0
"""make accuracy: user call chains beside a truth that owes nothing to the walker."""
from collections import defaultdict
from dataclasses import astuple, replace

from .. import LabError
from ..boards import Target
from . import cfi, corpus, dwarf, recording, shadow
from .corpus import Build, Program
from .elf import Elf
from .shadow import Verdicts, Walk

LEAST_EXACT, MOST_WRONG = 0.99, 0.0005
PATTERNS = 4
HEADING = (f"{'samples':>9}{'depth':>7}{'exact':>9}{'short':>9}{'wrong':>9}"
           f"{'cached':>8}{'chain':>8}{'search':>8}{'worst':>9}")

Totals = dict[tuple[str, bool], Verdicts]


def _costs(walks: list[Walk]) -> str:
    """A search costs what is left once each frame has been charged as in a chain with none."""
    def total(some: list[Walk]) -> Walk:
        return Walk(*(sum(values) for values in zip((0, 0, 0), *map(astuple, some))))

    every, warm = total(walks), total([walk for walk in walks if not walk.searches])
    cold = every.instructions - every.frames * warm.instructions / max(warm.frames, 1)
    return (f"{1 - every.searches / every.frames:8.1%}{every.instructions / len(walks):8.0f}"
            f"{cold / max(every.searches, 1):8.0f}{max(walk.instructions for walk in walks):9}")


def _show_row(name: str, verdicts: Verdicts) -> None:
    shares = "".join(f"{verdicts.share(verdict):9.2%}" for verdict in ("exact", "short", "wrong"))
    print(f"{name:44}{verdicts.judged:9}{verdicts.frames / max(verdicts.judged, 1):7.1f}{shares}"
          f"{_costs(verdicts.walks) if verdicts.walks else ''}", flush=True)


def _show_patterns(verdicts: Verdicts, files: dict[str, Elf]) -> None:
    for failure, count in verdicts.failures.most_common(PATTERNS):
        place = f"{failure.file}+{failure.offset:#x}"
        if elf := files.get(failure.file):
            address = failure.offset - elf.text.offset + elf.text.address
            code = "; ".join(str(insn) for insn in elf.instructions(address, address + 16)[:3])
            place = f"{elf.path.name} {address:#x} {elf.function_at(address)[1]}: {code}"
        print(f"{count:10} {failure.verdict} from a {failure.where} at {place}")


def _show_rules(build: Build) -> None:
    for program in build.programs:
        # Clang's CFI for ARM leaves out epilogues.
        verdicts = cfi.judge(corpus.files(program, build)[program.path],
                             only_calls=build.compiler.startswith("clang"))
        print(f"    {program.name}, rules beside the CFI: " + ", ".join(
            f"{count} {' '.join(key)}" for key, count in sorted(verdicts.counts.items())))


def _sample(target: Target, build: Build, programs: list[Program], disk: bool = False,
            pressure: bool = False) -> dict[Program, Verdicts]:
    results = recording.record(target, build, programs, disk=disk, pressure=pressure)
    return {program: shadow.judge(result.samples, result.log, program.path,
                                  corpus.files(program, build))
            for program, result in zip(programs, results)}


def _show_together(name: str, found: dict[Program, Verdicts]) -> None:
    total = Verdicts()
    for verdicts in found.values():
        total.add(verdicts)
    _show_row(f"  {name}", total)


def _compare_with_dwarf(target: Target, build: Build) -> list[str]:
    program = build.programs[0]
    costs = dwarf.compare(target, build, program)
    for name, cost in zip(("-g", "--call-graph dwarf"), costs):
        _show_row(f"  {program.name}, {name}", cost.verdicts)
        _show_patterns(cost.verdicts, corpus.files(program, build))
        print(f"{cost.sample_bytes:10} bytes at depth {dwarf.DEPTH}; record and report add "
              f"{cost.instructions / 1e6:.0f} million instructions")
    return [f"{build}: {miss} beside DWARF" for miss in dwarf.misses(*costs)]


def _judge_build(target: Target, build: Build, totals: Totals) -> list[str]:
    """Returns the targets that it misses."""
    print(f"\n{str(build):44}{HEADING}")
    without_server = [program for program in build.programs if not program.is_server]
    is_patched, also = target.kernel == "patched", build.also.split()
    for program, verdicts in _sample(target, build,
                                     build.programs if is_patched else without_server).items():
        totals[build.isa, bool(program.held_out)].add(verdicts)
        _show_row(f"    {program.name}", verdicts)
        if not program.held_out:
            _show_patterns(verdicts, corpus.files(program, build))
    if not is_patched:
        return []

    if not build.shipped:
        _show_rules(build)
    if "stock" in also:
        _show_together("all, on stock Linux", _sample(
            replace(target, kernel="stock", config="default"), build, without_server))
    if "disk" in also:
        _show_together("all, from a disk image", _sample(target, build, build.programs, True))
    if "pressure" in also:
        _show_together("all, under memory pressure",
                       _sample(target, build, build.programs, True, True))
    return _compare_with_dwarf(target, build) if "dwarf" in also else []


def run(target: Target, board: str, only: str) -> None:
    builds = [build for build in corpus.builds()
              if board in ("", build.board.name) and only in str(build)]
    if not builds:
        raise LabError("no build in tools/lab/accuracy/builds.ini matches BOARD and ONLY")

    print(f"perf record -g on QEMU, not on silicon: KERNEL={target.kernel} LINUX={target.linux}")
    totals: Totals = defaultdict(Verdicts)
    missed = [miss for build in builds for miss in _judge_build(target, build, totals)]

    print(f"\n{'':44}{HEADING}")
    for (isa, held_out), verdicts in totals.items():
        _show_row(f"{isa}, {'held out' if held_out else 'tuned on'}", verdicts)
        if held_out and (verdicts.share("exact") < LEAST_EXACT or
                         verdicts.share("wrong") > MOST_WRONG):
            missed.append(f"{isa}: {LEAST_EXACT:.0%} exact and at most {MOST_WRONG:.2%} wrong")
    if missed and target.kernel == "patched":
        raise LabError(f"targets missed: {'; '.join(missed)}")
