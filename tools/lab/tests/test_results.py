# SPDX-License-Identifier: GPL-2.0
"""When a suite is run again, tried on made-up suites in a copy of the lab; and limits."""
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path
from unittest import mock

from lab import CACHE, LAB, TOP, LabError, depends, limits, root
from support import LabTest

MADE_UP = '''
import os
import time

from . import LAB, cache, depends
from .tap import Result


def _note(name):
    with open(cache.folder("notes") / "runs", "a") as file:
        print(name, file=file)


def _passes_if(path):
    return [Result("good", "passed" if "good" in path.read_text() else "failed")]


def reads(name):
    _note(name)
    return _passes_if(LAB / name) + [Result("rest", "skipped", "no reason to")]


@depends.by_result
def program():
    """Comments are not compiled."""
    source = (LAB / "source").read_text()
    return cache.entry("program", [source], lambda _, out: (out / "code").write_text(
        source.partition("#")[0]))


def builds():
    _note("builds")
    return _passes_if(program() / "code")


def lists():
    _note("lists")
    return [Result(file.name, "passed") for file in (LAB / "folder").iterdir()]


def waits():
    _note("waits")
    (cache.folder("notes") / "pid").write_text(str(os.getpid()))
    while (cache.folder("notes") / "wait").exists():
        time.sleep(0.01)
    return _passes_if(cache.folder("notes") / "weather")
'''
SUITES = '''
from functools import partial

from . import made_up
from .check import Suite


def listed(everything):
    return [Suite("reads one", partial(made_up.reads, "one")),
            Suite("reads two", partial(made_up.reads, "two")),
            *(Suite(name, partial(getattr(made_up, name)))
              for name in ("builds", "lists", "waits"))]
'''
ALL = ["builds", "lists", "one", "two", "waits"]


class KeptResults(LabTest):
    def setUp(self):
        super().setUp()
        self.top, self.cache = self.scratch / "checkout", self.scratch / "cache"
        self.lab, self.notes = self.top / "tools/lab", self.cache / "notes"
        shutil.copytree(LAB / "lab", self.lab / "lab")
        shutil.copytree(TOP / "tools/series/patchset", self.top / "tools/series/patchset")
        shutil.copy(LAB / "packages.txt", self.lab)
        # An empty folder passes for the build root, which these suites do not use.
        no_root = self.cache / root.path().relative_to(CACHE)
        for folder in (self.lab / "folder", self.notes, no_root):
            folder.mkdir(parents=True)
        self.write({"lab/made_up.py": MADE_UP, "lab/suites.py": SUITES, "one": "good",
                    "two": "good", "source": "good", "folder/a": "",
                    self.notes / "weather": "good"})

    def write(self, files):
        for name, text in files.items():
            (self.lab / name).write_text(text)

    def start(self, **variables):
        (self.notes / "runs").write_text("")
        return subprocess.Popen(
            [sys.executable, "-B", "-m", "lab", "check"], cwd=self.top, text=True,
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
            env={**os.environ, "PYTHONPATH": "tools/lab:tools/series", "CACHE": str(self.cache),
                 depends.VARIABLE: "", **variables})

    def check(self, ran, failed=0, **variables):
        with self.start(**variables) as run:
            text = run.stdout.read()
        self.assertEqual(sorted((self.notes / "runs").read_text().split()), ran, text)
        self.assertEqual(run.returncode, bool(failed), text)
        self.assertRegex(text, rf"suites: {len(ran)} run, {len(ALL) - len(ran)} reused\n"
                               rf"\d+ passed, {failed} failed, 2 skipped\n$")
        return text

    def test_only_what_has_read_a_change_runs_again(self):
        self.check(ALL)
        self.assertIn("1 skipped, reused: reads one\n    skipped rest: no reason", self.check([]))
        self.write({"one": "still good", "README": "", "lab/suites.py": SUITES + "# more\n"})
        self.check(["one"])
        self.write({"folder/b": ""})
        self.check(["lists"])
        self.write({"lab/made_up.py": MADE_UP + "# another judge\n"})
        self.check(ALL)

    def test_build_counts_by_what_it_gives(self):
        self.check(ALL)
        self.write({"source": "good# a comment"})
        self.check([])
        self.write({"source": "bad"})
        self.check(["builds"], failed=1)

    def test_other_checkout_reuses_them(self):
        self.check(ALL)
        self.top = self.top.rename(self.scratch / "clone")
        self.check([])

    def test_failure_is_never_kept(self):
        self.write({"two": "bad"})
        self.check(ALL, failed=1)
        self.assertIn("FAILED suite: reads two", self.check(["two"], failed=1))

    def test_fresh_failure_drops_the_earlier_pass(self):
        self.check(ALL)
        self.write({self.notes / "weather": "bad"})
        self.check(ALL, failed=1, FRESH="Yes")
        self.check(["waits"], failed=1)

    def test_killed_run_leaves_no_process_and_resumes(self):
        (self.notes / "wait").touch()
        with self.start() as run:
            finished = 0
            while finished < len(ALL) - 1:
                line = run.stdout.readline()
                self.assertTrue(line)
                finished += "passed" in line
            while not (self.notes / "pid").exists():
                time.sleep(0.01)
            run.send_signal(signal.SIGKILL)
            # The worker has the same stderr, so this ends only once that has died too.
            run.communicate(timeout=60)
        (self.notes / "wait").unlink()
        self.check(["waits"])

    def test_torn_record_is_not_trusted(self):
        self.check(ALL)
        record, = (self.cache / "results").glob("*lists*")
        record.write_bytes(record.read_bytes()[:100])
        self.check(["lists"])


class Limits(LabTest):
    def judge(self, text, figures):
        (self.scratch / "limits").mkdir(exist_ok=True)
        (self.scratch / "limits/bench.ini").write_bytes(text)
        with mock.patch.object(limits, "LAB", self.scratch):
            return [result.name for result in limits.judge(limits.read("bench", "b"), figures)
                    if result.verdict == "failed"]

    def test_each_side_and_what_is_missing(self):
        for text in (b"[b]\nCost = at most 10\nRate = at least 2.5\n",
                     b"\xef\xbb\xbf[b]\r\nCost=At  Most 10 \r\nRate = AT LEAST 2.5"):
            self.assertEqual(self.judge(text, {"Cost": 10, "Rate": 2.5}), [])
            self.assertEqual(self.judge(text, {"Cost": 10.1, "Rate": 2.4}), ["Cost", "Rate"])
            self.assertEqual(self.judge(text, {"Cost": None, "New": 0}), ["Cost", "New"])

    def test_those_of_check_all_can_be_read(self):
        for command in ("accuracy", "bench"):
            text = (LAB / f"limits/{command}.ini").read_text()
            for subject in re.findall(r"^\[(.+)\]$", text, re.MULTILINE):
                self.assertTrue(limits.read(command, subject), subject)

    def test_bad_limit_is_named(self):
        for text, cause in ((b"[b]\nCost = under 10", "'Cost' of b is 'under 10'"),
                            (b"[b]\nCost = at most 1\nCost = at most 2", "already exists"),
                            ("[b]".encode("utf-16"), "can't decode")):
            self.assertRaisesRegex(LabError, cause, self.judge, text, {})


class OwnModule(LabTest):
    def test_suite_depends_on_the_module_that_has_its_tests(self):
        if depends.VARIABLE not in os.environ:
            self.skipTest("not run as a suite")
        logged = depends.read_log(Path(os.environ[depends.VARIABLE]))
        self.assertIn("tools/lab/tests/test_results.py",
                      [each.name for each in logged if isinstance(each, depends.Source)])
