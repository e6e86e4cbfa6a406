# SPDX-License-Identifier: GPL-2.0
"""Which lines and branches of the series' kernel code have run, by the guests' gcov."""
import json
from collections import defaultdict
from pathlib import Path

from patchset import model

from . import cache, kernel, root
from .boards import Target

RESULT = "coverage.json"
# By file, the lines or the branches, each with whether it has run
Tally = defaultdict[str, dict[str, bool]]


def _note(tally: Tally, name: str, key: str, has_run: bool) -> None:
    tally[name][key] = has_run or tally[name].get(key, False)


def collect(target: Target, out: Path) -> None:
    """Turn the counts in the folders of out, one for each boot, into one file."""
    notes = kernel.build(target.board.arch, target.linux, target.kernel, target.config) / "notes"
    ours = {name for patch in model.load() for name in patch.files}
    lines: Tally = defaultdict(dict)
    branches: Tally = defaultdict(dict)
    for boot in filter(Path.is_dir, out.iterdir()):
        # Other objects that have the name of one of ours are counted too, and have no notes.
        names = [name for name, text in cache.files_in(notes).items()
                 if (boot / name).with_suffix(".gcda").exists() and (boot / name).write_bytes(text)]
        report = root.output(root.command(["gcov", "-jtb", *names], read={"/boot": boot},
                                          cwd="/boot")) if names else ""
        for unit in map(json.loads, report.splitlines()):
            for file in unit["files"]:
                name = file["file"].removeprefix("/source/")
                for line in file["lines"] if name in ours else ():
                    _note(lines, name, str(line["line_number"]), line["count"] > 0)
                    for index, branch in enumerate(line["branches"]):
                        _note(branches, name, f"{line['line_number']}.{index}", branch["count"] > 0)
        cache.remove(boot)
    (out / RESULT).write_text(json.dumps({"lines": lines, "branches": branches}))


def _share(tally: Tally) -> str:
    runs = [has_run for file in tally.values() for has_run in file.values()]
    return f"{sum(runs)} of {len(runs)} ({sum(runs) / max(len(runs), 1):.1%})"


def show(out: Path) -> None:
    """For all boards that have a result in out, from this run or from an earlier one."""
    results = sorted(out.glob(f"*/{RESULT}"))
    totals: dict[str, Tally] = {"lines": defaultdict(dict), "branches": defaultdict(dict)}
    for result in results:
        for kind, tally in json.loads(result.read_text()).items():
            for name, file in tally.items():
                for key, has_run in file.items():
                    _note(totals[kind], name, key, has_run)

    (out / "uncovered.txt").write_text("".join(
        f"{name}:{line}\n" for name, file in sorted(totals["lines"].items())
        for line in sorted(file, key=int) if not file[line]))
    print(f"On QEMU, {' '.join(result.parent.name for result in results)} have run "
          f"{_share(totals['lines'])} lines and {_share(totals['branches'])} branches")
    print(out / "uncovered.txt")
