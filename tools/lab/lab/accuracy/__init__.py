# SPDX-License-Identifier: GPL-2.0
"""make accuracy: user call chains beside a truth that owes nothing to the walker."""
import tempfile
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from .. import LAB, LabError, cache, guest
from ..boards import Target
from . import cfi, corpus, perf_data, shadow
from .corpus import Build, Program
from .elf import Elf

PERIOD = 30011
LEAST_EXACT, MOST_WRONG = 0.99, 0.0005
PATTERNS = 4


def _files(program: Program, build: Build) -> dict[str, Elf]:
    """By their names in the guest."""
    full = corpus.make(program, build) / "full"
    return {f"/{file.relative_to(full)}": Elf(build.board.arch, file)
            for file in full.rglob("*") if file.is_file()}


def sample(target: Target, programs: list[Program], build: Build) -> list[shadow.Verdicts]:
    script = ["set -e; cd /tmp; echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent"]
    script += [f"{program.before}; perf record -q -N -B -m 8M -e cycles -c {PERIOD} -g "
               f"-o /out/{program.name} -- {program.run} >/dev/null" for program in programs]
    with tempfile.TemporaryDirectory(dir=cache.folder("guests")) as out:
        outcome = guest.run(target, guest.Job(
            "\n".join(script).encode(), share=LAB / "profile", out=Path(out),
            programs=[corpus.make(program, build) / "root" for program in programs],
            trace_options=shadow.device(target, guest.TRACE), on_console=guest.to_stderr)).check()
        recordings = [list(perf_data.samples(Path(out) / program.name)) for program in programs]

    log = outcome.trace.splitlines()
    if len(log) != sum(map(len, recordings)):
        raise LabError(f"QEMU has seen {len(log)} samples, and perf {sum(map(len, recordings))}")
    lines = iter(log)
    return [shadow.judge(samples, [next(lines) for _ in samples], _files(program, build))
            for program, samples in zip(programs, recordings)]


def _shares(verdicts: shadow.Verdicts) -> str:
    return "".join(f"{verdicts.counts[verdict] / max(verdicts.judged, 1):9.2%}"
                   for verdict in ("exact", "short", "wrong"))


def _show_patterns(verdicts: shadow.Verdicts, files: dict[str, Elf]) -> None:
    for failure, count in verdicts.failures.most_common(PATTERNS):
        place = f"{failure.file}+{failure.offset:#x}"
        if elf := files.get(failure.file):
            address = failure.offset - elf.text.offset + elf.text.address
            code = "; ".join(str(insn) for insn in elf.instructions(address, address + 16)[:3])
            place = f"{elf.path.name} {address:#x} {elf.function_at(address)[1]}: {code}"
        print(f"{count:10} {failure.verdict} from a {failure.where} at {place}")


def _show_rules(build: Build, programs: list[Program]) -> None:
    for program in programs:
        # Clang's CFI for ARM leaves out epilogues.
        verdicts = cfi.judge(_files(program, build)[f"/corpus/bin/{program.name}"],
                             only_calls=build.compiler == "clang")
        print(f"    {program.name}, rules beside the CFI: " + ", ".join(
            f"{count} {' '.join(key)}" for key, count in sorted(verdicts.counts.items())))


def run(chosen: Target, board: str, only: str) -> None:
    builds = [build for build in corpus.builds()
              if board in ("", build.board.name) and only in str(build)]
    if not builds:
        raise LabError("no build in tools/lab/accuracy/builds.ini matches BOARD and ONLY")

    programs = corpus.programs()
    totals: dict[tuple[str, bool], shadow.Verdicts] = defaultdict(shadow.Verdicts)
    heading = f"{'samples':>9}{'depth':>7}" + f"{'exact':>9}{'short':>9}{'wrong':>9}"
    print(f"perf record -g on QEMU, not on silicon: KERNEL={chosen.kernel} LINUX={chosen.linux}")
    for build in builds:
        print(f"\n{str(build):40}{heading}")
        target = replace(chosen, board=build.board, cpus=1)
        for program, verdicts in zip(programs, sample(target, programs, build)):
            totals[build.isa, bool(program.held_out)].add(verdicts)
            print(f"    {program.name:36}{verdicts.judged:9}"
                  f"{verdicts.frames / max(verdicts.judged, 1):7.1f}{_shares(verdicts)}")
            if not program.held_out:
                _show_patterns(verdicts, _files(program, build))
        if chosen.kernel == "patched":
            _show_rules(build, programs)

    print(f"\n{'':40}{heading}")
    missed = []
    for (isa, held_out), verdicts in totals.items():
        print(f"{isa + ', ' + ('held out' if held_out else 'tuned on'):40}{verdicts.judged:9}"
              f"{verdicts.frames / max(verdicts.judged, 1):7.1f}{_shares(verdicts)}")
        if held_out and (verdicts.counts["exact"] < LEAST_EXACT * verdicts.judged or
                         verdicts.counts["wrong"] > MOST_WRONG * verdicts.judged):
            missed.append(isa)
    if missed and chosen.kernel == "patched":
        raise LabError(f"under {LEAST_EXACT:.0%} exact or over {MOST_WRONG:.2%} wrong on the "
                       f"programs that are held out: {', '.join(missed)}")
