# SPDX-License-Identifier: GPL-2.0
"""Export, apply, edit and refresh, on trees cut down to the files that the series touches."""
import shutil

from lab import TOP, cache, debian
from patchset import BASES, SeriesError, compose, edit, glue, model
from patchset.git import commit, git
from support import LabTest


def contents(tree):
    return {name: text for name, text in cache.files_in(tree).items()
            if not name.startswith(".git/")}


class SeriesTest(LabTest):
    def assert_holds(self, tree, expected):
        found = contents(tree)
        self.assertEqual([name for name in {*found, *expected}
                          if found.get(name) != expected.get(name)], [])

    def small_tree(self, base, name="linux"):
        stock, tree = debian.linux(base) / "src", self.scratch / f"{name} {base}"
        names = ["Makefile", "kernel/events/core.c", "kernel/events/callchain.c",
                 *compose.total(stock, base)]
        glue.write(tree, {name: glue.content(stock / name) for name in names})
        return tree


class ExportAndApply(SeriesTest):
    def test_git_am_and_apply_give_the_tree_that_is_built(self):
        for base in BASES:
            mailed, applied = self.small_tree(base, "mailed"), self.small_tree(base, "applied")
            built = {**contents(mailed), **compose.total(mailed, base)}
            out = self.scratch / base
            self.succeeds(self.make("series", LINUX=base, OUT=out))
            git(mailed, "init", "--quiet")
            commit(mailed, contents(mailed), "stock")
            git(mailed, "am", *map(str, sorted(out.glob("*/*.patch"))))
            self.succeeds(self.make("apply", KERNEL_SRC=applied))

            expected = {name: text for name, text in built.items() if text is not None}
            self.assert_holds(mailed, expected)
            self.assert_holds(applied, expected)
            for patch in model.load():
                self.assertTrue(patch.message.endswith("\n\nAssisted-by: LLM\n"))
                self.assertIn("QEMU", (out / patch.series / "0000-cover-letter.txt").read_text())

    def refuses(self, tree, cause):
        before = contents(tree)
        self.fails(self.make("apply", KERNEL_SRC=tree), cause)
        self.assert_holds(tree, before)

    def test_second_apply(self):
        tree = self.small_tree("6.12")
        self.succeeds(self.make("apply", KERNEL_SRC=tree))
        self.refuses(tree, "already has the series")

    def test_changed_copy_of_a_retired_file(self):
        tree = self.small_tree("6.12")
        with (tree / "drivers/perf/arm_v7_pmu.c").open("a") as file:
            file.write("/* a vendor's fix */\n")
        self.refuses(tree, "arm_v7_pmu.c has changes")

    def test_conflict(self):
        tree = self.small_tree("mainline")
        (tree / "drivers/perf/Makefile").write_text("# something else\n")
        self.refuses(tree, "drivers/perf/Makefile")

    def test_other_trees(self):
        tree = self.small_tree("6.12")
        (tree / "Makefile").write_text("VERSION = 5\nPATCHLEVEL = 15\nSUBLEVEL = 1\n")
        self.refuses(tree, "is Linux 5.15.1")
        (tree / "Makefile").unlink()
        self.refuses(tree, "not a Linux source tree")


class EditAndRefresh(SeriesTest):
    def setUp(self):
        super().setUp()
        self.top, self.tree = self.scratch / "checkout", self.scratch / "edit"
        shutil.copytree(TOP, self.top, ignore=shutil.ignore_patterns(".git", "out", "__pycache__"))
        self.stocks = {base: self.small_tree(base) for base in BASES}

    def edit(self, base="6.12"):
        edit.edit(self.stocks[base], base, self.tree, self.top)

    def refresh(self, base="6.12"):
        return edit.refresh(self.stocks, base, self.tree, self.top)

    def append(self, name, text):
        glue.write(self.tree, {name: (glue.content(self.tree / name) or b"") + text})

    def test_round_trip_changes_nothing(self):
        before = contents(self.top)
        for base in BASES:
            self.tree = self.scratch / base
            self.edit(base)
            self.refresh(base)
            self.assert_holds(self.top, before)

    def test_new_commit_becomes_a_patch(self):
        self.edit()
        changes = {"kernel/events/new.c": b"int x;\n",
                   "kernel/events/Makefile": b"obj-y += new.o\n",
                   "kernel/events/Kconfig": b"\nconfig NEW\n\tbool\n"}
        for name, text in changes.items():
            self.append(name, text)
        commit(self.tree, changes, "perf: Add a thing\n\nBecause.\n")

        patch = self.refresh()[-1]
        self.assertEqual((patch.name, patch.files, patch.entries, list(patch.glue["shared"])),
                         ("add-a-thing", ["kernel/events/new.c"], [("kconfig", "NEW")],
                          ["kernel/events/Makefile"]))
        for base in BASES:
            total = compose.total(self.stocks[base], base, self.top)
            for name, text in changes.items():
                self.assertTrue(total[name].endswith(text), name)

    def test_glue_that_fits_one_base_stays_there(self):
        self.edit()
        makefile = (self.tree / "Makefile").read_bytes()
        glue.write(self.tree, {"Makefile": makefile.replace(b"\nNAME =", b"\nNAME = A", 1)})
        commit(self.tree, ["Makefile"], "Name it")
        patch = self.refresh()[-1]
        self.assertEqual({which: list(diffs) for which, diffs in patch.glue.items()},
                         {"shared": [], "6.12": ["Makefile"], "mainline": []})

    def test_no_work_is_overwritten(self):
        self.edit()
        self.append("kernel/events/core.c", b"/* work */\n")
        self.assertRaisesRegex(SeriesError, "uncommitted", self.edit)
        self.assertRaisesRegex(SeriesError, "uncommitted", self.refresh)
        commit(self.tree, ["kernel/events/core.c"], "Work")
        self.assertRaisesRegex(SeriesError, "commits that the checkout lacks", self.edit)
        (self.top / "kernel/events/stack_walk.c").write_text("newer")
        self.assertRaisesRegex(SeriesError, "changed in the checkout", self.refresh)
