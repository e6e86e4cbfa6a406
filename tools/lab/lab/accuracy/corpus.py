# SPDX-License-Identifier: GPL-2.0
"""The programs that call chains are judged on, and the ways that they are built."""
import configparser
from dataclasses import dataclass
from pathlib import Path

from .. import LAB, boards, debian, recipe

LINKING = {"static": "-static", "pie": "-fPIE -pie", "shared": "-fPIC -no-pie"}


@dataclass(frozen=True)
class Program:
    name: str
    package: str
    sources: str
    run: str
    options: str = ""
    before: str = "true"
    with_zlib: str = ""
    held_out: str = ""


@dataclass(frozen=True)
class Build:
    isa: str
    board: boards.Board
    name: str
    libc: str
    linking: str
    compiler: str
    options: str

    def __str__(self) -> str:
        return f"{self.isa} {self.name} {self.libc} {self.linking}"


def _sections(name: str) -> dict[str, dict[str, str]]:
    parser = configparser.ConfigParser(interpolation=None)
    parser.read(LAB / "accuracy" / name)
    return {section: dict(parser[section]) for section in parser.sections()}


def programs() -> list[Program]:
    return [Program(name, **fields) for name, fields in _sections("programs.ini").items()]


def builds() -> list[Build]:
    return [Build(isa, boards.load(fields["board"]), *line.split(maxsplit=4))
            for isa, fields in _sections("builds.ini").items()
            for line in fields["builds"].strip().splitlines()]


def make(program: Program, build: Build) -> Path:
    """A folder with root/ for the guest, and full/ for the judge."""
    arch = build.board.arch
    libraries = {}
    if program.with_zlib:
        libraries["/zlib"] = debian.source("zlib") / "src"
    if build.libc == "musl":
        libraries["/musl"] = recipe.build(f"musl-{arch.triplet}", "musl", debian.source("musl"),
                                          compiler=arch.compiler, env=arch.environment) / "musl"

    compiler = arch.compiler if build.compiler == "gcc" else f"clang --target={arch.triplet}"
    return recipe.build(
        f"corpus-{program.name}-{build.isa}-{build.name}", "corpus", debian.source(program.package),
        compiler=compiler.split()[0], read=libraries,
        inputs=[library.parent.name for library in libraries.values()],
        env={**arch.environment, "PROGRAM": program.name, "SOURCES": program.sources,
             "OPTIONS": program.options,
             "COMPILER": f"{compiler} {build.options} {LINKING[build.linking]}"})
