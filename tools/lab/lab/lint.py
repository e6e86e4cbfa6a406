# SPDX-License-Identifier: GPL-2.0
"""Style and type checks of everything that is written here."""
import re
import subprocess
import tempfile
from pathlib import Path

from patchset import Changes, compose, export, model

from . import TOP, cache, debian, depends, linux, recipe, root
from .tap import Result

# The first asks about MAINTAINERS at every new file, although the first patch has covered them all.
# The second needs Linux's history, which Debian's sources lack.
IGNORED_IN_PATCHES = "FILE_PATH_CHANGES,UNKNOWN_COMMIT_ID"
# These follow QEMU's conventions, or stand in for the kernel's own headers.
IGNORED_OUTSIDE_LINUX = ("CAMELCASE,NEW_TYPEDEFS,PREFER_KERNEL_TYPES,"
                         "PREFER_DEFINED_ATTRIBUTE_MACRO")
MANUAL_PACKAGES = ("gcc libc6-dev make bison flex perl python3-sphinx python3-yaml yamllint "
                   "python3-jsonschema python3-libfdt python3-rfc3987 python3-ruamel.yaml")


def _tool(name: str, argv: list[str], read: dict[str, Path] = {}, cwd: str = "/src") -> Result:
    done = subprocess.run(root.command(argv, read=read, cwd=cwd), text=True,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    return Result(name, "failed" if done.returncode else "passed", done.stdout)


def _files() -> list[str]:
    tops = [top for top in TOP.iterdir() if top.name not in depends.NO_SOURCES]
    return sorted(str(path.relative_to(TOP)) for top in tops for path in (top, *top.rglob("*"))
                  if path.is_file())


def _is_shell(name: str) -> bool:
    first_line = (TOP / name).read_bytes().partition(b"\n")[0]
    return name.endswith(".sh") or (first_line.startswith(b"#!") and first_line.endswith(b"sh"))


def _every_file_has_a_patch(files: list[str]) -> Result:
    listed = [name for patch in model.load() for name in patch.files]
    overlay = [name for name in files
               if "/" in name and not name.startswith(("tools/lab/", "tools/series/", "."))]
    odd = sorted(name for name in {*listed, *overlay} if listed.count(name) != overlay.count(name))
    return Result("each overlay file belongs to one patch", "failed" if odd else "passed",
                  "\n".join(odd))


def _checkpatch(files: list[str]) -> list[Result]:
    # It looks for the compatible strings of a patch in the bindings of its own tree.
    bindings = {name: text for name, text in linux.series("mainline").items()
                if name.startswith("Documentation/devicetree/")}
    with cache.lock("checkpatch"):
        tree = recipe.changed_tree("checkpatch", linux.source("mainline"), bindings)
    script = [root.inside(tree) + "/scripts/checkpatch.pl",
              "--strict", "--terse", "--show-types", "--no-signoff"]
    lab_code = [f"/src/{name}" for name in files if re.fullmatch(r"tools/lab/.*\.[ch]", name)]
    results = [_tool("checkpatch on the lab",
                     [*script, "--no-tree", "--ignore", IGNORED_OUTSIDE_LINUX, "--file", *lab_code],
                     cwd="/tmp")]
    for base in linux.BASES:
        with tempfile.TemporaryDirectory(dir=cache.folder("guests")) as scratch:
            export.export(compose.plan(linux.tree(base)), Path(scratch))
            patches = sorted(str(file.relative_to(scratch))
                             for file in Path(scratch).glob("*/*.patch"))
            # The type names of libdw and libelf are not ours to choose.
            for_elfutils = [name for name in patches
                            if re.search(r"\b(Dwarf|Dwfl|GElf)_", Path(scratch, name).read_text())]
            # Shims take const away, pass the names of members to macros, and define the very
            # macros that checkpatch asks for. The selftests have such definitions of their own.
            shims = [name for name in patches if "shims" in name
                     or "#define __section(" in Path(scratch, name).read_text()]
            untraced = [name for name in patches if "\nCc: stable@" in
                        (text := Path(scratch, name).read_text()) and "\nFixes: " not in text]
            for what, names, ignored in (
                    ("series", sorted({*patches} - {*for_elfutils, *shims, *untraced}), ""),
                    ("fixes whose cause is not known", untraced, ",MISSING_FIXES_TAG"),
                    ("shims", shims, ",CONST_STRUCT,MACRO_ARG_PRECEDENCE,"
                                     "PREFER_DEFINED_ATTRIBUTE_MACRO"),
                    ("users of elfutils", for_elfutils, ",CAMELCASE")):
                if not names:
                    continue
                results.append(_tool(f"checkpatch on the {what} for {base}",
                                     [*script, "--ignore", IGNORED_IN_PATCHES + ignored, *names],
                                     read={"/series": Path(scratch)}, cwd="/series"))
    return results


def check_sources() -> list[Result]:
    files = _files()
    return [_every_file_has_a_patch(files), *_checkpatch(files),
            # Recipes get their variables, and the path of common.sh, from the build root.
            _tool("shellcheck",
                  ["shellcheck", "--exclude=SC1091,SC2153", *filter(_is_shell, files)]),
            _tool("flake8", ["flake8", "--max-line-length=100", "tools"]),
            _tool("mypy", ["mypy", "--strict", "--cache-dir=/tmp/mypy", "--python-version=3.10",
                           "tools/lab/lab", "tools/series/patchset"])]


def check_manual(base: str) -> list[Result]:
    # Debian's dt-schema crashes on a clash between two of mainline's other bindings.
    stock = linux.source(base) / "src"
    changes: Changes = {str(binding.relative_to(stock)): None
                        for binding in stock.glob("Documentation/devicetree/bindings/**/*.yaml")}
    changes |= {name: text for name, text in linux.series(base).items()
                if name.startswith("Documentation/")}
    # Nothing else needs these. Only the backports have a dt-schema that is new enough.
    schema = debian.binary(f"dt-schema/{root.SUITE}-backports")
    tools = root.bootstrap("root-manual", root.SUITE, MANUAL_PACKAGES.split(), "--variant=apt")
    recipe.build(f"manual-{base}", "manual", linux.source(base), compiler="gcc", changes=changes,
                 read={"/usr": tools / "usr", "/etc": tools / "etc",
                       "/dt-schema": schema / "src"})
    return [Result("Sphinx and dt_binding_check", "passed")]
