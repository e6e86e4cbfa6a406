# SPDX-License-Identifier: GPL-2.0
"""The limits on the figures of make bench and make accuracy, from the files in limits/."""
import configparser
import re
from collections.abc import Mapping
from dataclasses import dataclass

from . import LAB, LabError
from .tap import Result

AT_MOST, AT_LEAST = "at most", "at least"

# By name. A cost is None where the chains are not whole, as it then means nothing.
Figures = dict[str, float | None]


def cell(figure: float | None) -> str:
    return "no chain" if figure is None else f"{figure:.{(figure < 20) + (figure < 2)}f}"


@dataclass(frozen=True)
class Bound:
    """A limit, which is enforced, or a goal, which is only reported."""
    side: str
    value: float

    def holds(self, figure: float | None) -> bool:
        if figure is None:
            return False
        return figure <= self.value if self.side == AT_MOST else figure >= self.value

    def __str__(self) -> str:
        return f"{self.side} {round(self.value, 3):.10g}"


def read(command: str, subject: str) -> dict[str, Bound]:
    """Those of one board or build, by figure."""
    file = LAB / "limits" / f"{command}.ini"
    parser = configparser.ConfigParser(interpolation=None)
    parser.optionxform = str  # type: ignore[assignment]
    try:
        parser.read_string(file.read_text(encoding="utf-8-sig"), file.name)
    except (configparser.Error, UnicodeDecodeError) as error:
        raise LabError(f"{file}: {' '.join(str(error).split())}") from None

    bounds = {}
    for name, text in parser.items(subject) if subject in parser else []:
        found = re.fullmatch(rf"({AT_MOST}|{AT_LEAST}) (\d+(\.\d+)?)",
                             " ".join(text.lower().split()))
        if not found:
            raise LabError(f"{file}: '{name}' of {subject} is '{text}', and not "
                           f"'{AT_MOST}' or '{AT_LEAST}' and a number")
        bounds[name] = Bound(found[1], float(found[2]))
    return bounds


def judge(bounds: Mapping[str, Bound], figures: Figures) -> list[Result]:
    """A figure that has no limit fails, so that none goes unguarded."""
    return [Result(name, "passed" if name in bounds and bounds[name].holds(figure) else "failed",
                   f"{'no chain' if figure is None else f'{round(figure, 3):.10g}'}; "
                   f"the limit is {bounds.get(name, 'missing')}")
            for name, figure in figures.items()]


def breaches(subject: str, bounds: Mapping[str, Bound], figures: Figures) -> list[str]:
    return [f"{subject}: {result.name}: {result.detail}"
            for result in judge(bounds, figures) if result.verdict == "failed"]


def enforce(found: list[str]) -> None:
    if found:
        print(*found, sep="\n", flush=True)
        raise LabError(f"figures beyond their limits in tools/lab/limits: {len(found)}")
