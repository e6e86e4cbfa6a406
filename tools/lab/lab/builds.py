# SPDX-License-Identifier: GPL-2.0
"""Compiles the series without running it: patch by patch, and in other configurations."""
import configparser
from pathlib import Path

from patchset import Changes, compose, model

from . import LAB, boards, debian, kernel, recipe, root
from .boards import Arch
from .tap import Result

# Only make check-all needs these, so the build root does not have them.
BYSTANDER_PACKAGES = ("gcc libc6-dev make bc bison flex perl python3 xz-utils libelf-dev "
                      "gcc-aarch64-linux-gnu gcc-riscv64-linux-gnu")


def _goals(changes: Changes) -> str:
    # These two folders are most of a kernel, and the files changed there are always built.
    goals = {file.replace(".c", ".o") if str(Path(file).parent) in ("mm", "kernel")
             else f"{Path(file).parent}/" for file in changes
             if file.endswith((".c", ".S", "Makefile"))}
    # Two jobs must not build one folder.
    return " ".join(sorted(goal for goal in goals
                           if not any(f"{up}/" in goals for up in Path(goal).parents)))


def _sparse(base: str) -> str:
    """Mainline's headers use __typeof_unqual__, which the build root's sparse does not know."""
    if base != "mainline":
        return "sparse"
    host = root.output(root.command(["dpkg", "--print-architecture"])).strip()
    return root.inside(debian.foreign(root.NEXT_SUITE, host, ["sparse"]) / "usr/bin/sparse")


def _compile(name: str, base: str, arch: Arch, changes: Changes) -> list[Result]:
    """Compile what the changes touch, with warnings in our own files as errors."""
    changes = kernel.compiled(arch, changes)
    ours = {file for patch in model.load() for file in patch.files} & {*changes}
    built = recipe.build(f"compile-{base}-{arch.name}", "compile", debian.linux(base),
                         compiler=arch.compiler, changes=changes,
                         env={**kernel.environment(arch, "default", whole_series=False),
                              "GOALS": _goals(changes), "OURS": " ".join(sorted(ours)),
                              "SPARSE": _sparse(base)})
    if (built / "no-sparse").exists():
        return [Result(name, "passed"),
                Result(f"{name}, sparse", "skipped", "Debian's sparse is too old for this tree")]
    return [Result(name, "passed")]


def compile_series(base: str, arch: Arch) -> list[Result]:
    return _compile("the whole series", base, arch, kernel.series(base))


def compile_each_patch(base: str) -> list[Result]:
    """For the architecture that the patch is about, or else for the default one."""
    arches = [boards.load(name).arch
              for name in (boards.DEFAULT_BOARD, "24k", "la464", "ck860", "x86-64")]
    xscale = boards.load("xscale1").arch
    so_far: Changes = {}
    results = []
    for patch, changes in compose.steps(debian.linux(base) / "src", base):
        if not changes:
            continue
        so_far.update(changes)
        touched = [arch for arch in arches
                   if any(name.startswith(f"arch/{arch.linux}/") for name in changes)]
        # Only the kernel for XScale builds these.
        if any(name.endswith(("xscale.c", "stack_dump.c")) for name in changes):
            touched.append(xscale)
        for arch in touched or arches[:1]:
            results += _compile(str(patch), base, arch, so_far)
    return results


def configurations(base: str) -> list[configparser.SectionProxy]:
    parser = configparser.ConfigParser()
    parser.read(LAB / "configurations.ini")
    return [parser[name] for name in parser.sections() if parser[name].get("base", base) == base]


def compile_configuration(base: str, wanted: configparser.SectionProxy) -> list[Result]:
    mounts = {"/stock": debian.linux(base) / "src"}
    if "board" in wanted:
        arch = boards.load(wanted["board"]).arch
    else:
        arch = Arch(wanted["arch"], wanted["triplet"], wanted["arch"], "", "", "")
        tools = root.bootstrap("root-bystanders", root.SUITE, BYSTANDER_PACKAGES.split(),
                               "--variant=apt")
        mounts |= {"/usr": tools / "usr", "/etc": tools / "etc"}
    if wanted["start"].endswith(".xz"):
        mounts["/debian"] = debian.foreign(root.SUITE, "armhf", ["linux-config-6.12"])

    changes = kernel.compiled(arch, kernel.series(base))
    name = wanted.name.replace(" ", "-")
    recipe.build(f"configuration-{base}-{name}", "configuration", debian.linux(base),
                 compiler=arch.compiler if "board" in wanted else "gcc", changes=changes,
                 read=mounts, folder=f"configurations-{base}-{arch.linux}",
                 env={**arch.environment, "NAME": name, "GOALS": _goals(changes),
                      **{key.upper(): wanted.get(key, "").replace("\n", " ") for key in
                         ("start", "options", "later", "built", "absent", "link", "clang",
                          "gas")}})
    return [Result(wanted.name, "passed")]
