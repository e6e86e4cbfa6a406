# SPDX-License-Identifier: GPL-2.0
"""Debian's packages, fetched by name through the build root's apt."""
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from . import LabError, cache, root
from .progress import Step

APT = ["-o", "Dir::Etc::sourcelist=/apt/sources.list", "-o", "Dir::State::lists=/apt/lists",
       "-o", "Dir::Cache=/apt/cache", "-o", "APT::Sandbox::User=root"]
_index_is_fresh = False


@contextmanager
def _apt(step: Step, out: Path, program: str, *args: str) -> Iterator[list[str]]:
    """An apt command, to be run while no other process can replace the index.

    The index is fetched once in each run that downloads something.
    """
    global _index_is_fresh
    state = cache.folder("apt")

    def command(*argv: str) -> list[str]:
        return root.command([argv[0], *APT, *argv[1:]], write={"/apt": state, "/out": out},
                            cwd="/out", network=True)

    mirror = (root.path() / "etc/apt/sources.list").read_text().split()[1]
    with cache.lock("apt"):
        if not _index_is_fresh:
            cache.folder("apt/lists/partial")
            cache.folder("apt/cache")
            (state / "sources.list").write_text(f"deb {mirror} {root.SUITE} main\n"
                                                f"deb-src {mirror} {root.SUITE} main\n"
                                                f"deb {mirror} {root.SUITE}-backports main\n"
                                                f"deb {mirror} {root.PREVIOUS_SUITE} main\n")
            step.run(command("apt-get", "update", "--error-on=any"))
            _index_is_fresh = True
        yield command(program, *args)


def _entry(name: str, action: list[str], unpack: str) -> Path:
    def build(step: Step, out: Path) -> None:
        with _apt(step, out, "apt-get", *action) as fetch:
            step.run(fetch)
        _unpack(step, out, unpack)

    root.path()
    return cache.entry(f"debian-{name}", [*action, unpack], build)


def _unpack(step: Step, out: Path, script: str) -> None:
    """Leave the content in src/ and the downloads' names, which hold the version, in version."""
    script = f"files=$(ls); echo $files >version; {script}; rm $files"
    step.run(root.command(["bash", "-eo", "pipefail", "-c", script],
                          write={"/out": out}, cwd="/out"))


def source(name: str) -> Path:
    """A source package with Debian's patches applied."""
    return _entry(name, ["source", "--download-only", name], "dpkg-source --no-copy -x ./*.dsc src")


def upstream_source(name: str) -> Path:
    """A source package's upstream tarball alone, for one whose other files mirrors may lack."""
    return _entry(name, ["source", "--download-only", "--tar-only", name],
                  "mkdir src; tar -xf ./*.orig.tar.* -C src --strip-components=1 --no-same-owner")


def binary(name: str) -> Path:
    """The files of a binary package, without its dependencies. NAME/SUITE chooses the suite."""
    return _entry(name.partition("/")[0], ["download", name], "dpkg-deb -x ./*.deb src")


def foreign(suite: str, architecture: str, packages: list[str]) -> Path:
    """The files of another architecture's packages, with all that they depend on."""
    return root.bootstrap(f"debian-{suite}-{architecture}", suite, packages,
                          "--variant=extract", f"--architectures={architecture}")


class NoSuchLinux(LabError):
    """Debian drops a release from its archive some time after the next has come."""


def _find_linux(index: str, base: str) -> tuple[str, str]:
    """The name and version of the newest package of a base, from what apt-cache madison prints."""
    def numbers(version: str) -> list[int]:
        return [int(number) for number in re.findall(r"\d+", version)]

    found = [(name, version) for name, version in
             re.findall(r"^ *(linux-source-[\d.]+) \| +(\S+) \|.* Packages$", index, re.MULTILINE)
             if base == "mainline" or re.match(rf"{re.escape(base)}\b", version)]
    if not found:
        raise NoSuchLinux(f"Debian's index lists no source of Linux {base}")
    return max(found, key=lambda package: numbers(package[1]))


def linux(base: str) -> Path:
    """A stock kernel tree: the newest that Debian has of a version, or of all for mainline."""
    def build(step: Step, out: Path) -> None:
        with _apt(step, out, "apt-cache", "pkgnames", "linux-source-") as search:
            names = root.output(search).split()
        with _apt(step, out, "apt-cache", "madison", *names) as search:
            name, version = _find_linux(root.output(search), base)
        with _apt(step, out, "apt-get", "download", f"{name}={version}") as fetch:
            step.run(fetch)
        _unpack(step, out, "mkdir src; dpkg-deb --fsys-tarfile ./*.deb |"
                f" tar -xO ./usr/src/{name}.tar.xz | xz -dT0 |"
                " tar -xC src --strip-components=1 --no-same-owner")

    root.path()
    return cache.entry(f"debian-linux-{base}", [base], build)


def version(package: Path) -> str:
    return (package / "version").read_text().strip()
