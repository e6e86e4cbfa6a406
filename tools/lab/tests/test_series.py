# SPDX-License-Identifier: GPL-2.0
"""Export, apply, edit and refresh, on trees cut down to the files that the series touches."""
import os
import shutil
import subprocess
from unittest import mock

from lab import TOP, cache, debian
from patchset import BASES, SeriesError, apply, compose, edit, export, glue, model
from patchset.git import commit, git
from support import LabTest


def contents(tree):
    return {name: text for name, text in cache.files_in(tree).items()
            if not name.startswith((".git/", apply.RECORD))}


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
            stock = git(mailed, "rev-parse", "HEAD").decode().strip()
            git(mailed, "am", *map(str, sorted(out.glob("*/*.patch"))))
            self.succeeds(self.make("apply", KERNEL_SRC=applied))

            expected = {name: text for name, text in built.items() if text is not None}
            self.assert_holds(mailed, expected)
            self.assert_holds(applied, expected)
            for patch in model.load():
                self.assertTrue(patch.message.endswith("\n\nAssisted-by: LLM\n"))
            for series in model.choose(""):
                letter = (out / series / export.LETTER).read_text()
                for words in ("QEMU only", "language\nmodel", "linux-perf-users@", "\nTo: "):
                    self.assertIn(words, letter)
                self.assertNotIn("@table", letter)
                self.assertEqual("[RFC PATCH" in letter, series.endswith("code-walk"))

            for series in model.choose(""):
                git(mailed, "reset", "--quiet", "--hard", stock)
                git(mailed, "am", *(str(file) for name in model.choose(series)
                                    for file in sorted((out / name).glob("*.patch"))))

    def test_fix_for_one_base_is_not_exported_for_the_other(self):
        for base in BASES:
            [folder] = export.export(debian.linux(base) / "src", base, self.scratch / base,
                                     export.Options("fixes"))
            letter, patches = (folder / export.LETTER).read_text(), [*folder.glob("*.patch")]
            self.assertEqual("ARM: ftrace:" in letter, base == "mainline")
            self.assertIn(f"[PATCH 00/{len(patches)}]", letter)
            for patch in patches:
                self.assertIn("\ndiff --git ", patch.read_text(), patch.name)

    def test_name_and_sign_off_only_on_request(self):
        settings = self.scratch / "gitconfig"
        settings.write_text("[user]\nname = Test User\nemail = test@example.invalid\n")
        with mock.patch.dict(os.environ, GIT_CONFIG_GLOBAL=str(settings), GIT_DIR=os.devnull):
            for answer, times in (("no", 0), ("yes", 2)):
                self.succeeds(self.make("series", SERIES="events", SIGN_OFF=answer,
                                        OUT=self.scratch))
                for patch in self.scratch.glob("*/*.patch"):
                    self.assertEqual(patch.read_text().count("Test User <"), times)
            settings.write_text("")
            self.fails(self.make("series", SIGN_OFF="yes", OUT=self.scratch), "user.name")
        self.assertEqual(len([*self.scratch.glob("*/*.patch")]), 5)

    def test_forms_for_distros_apply_without_fuzz(self):
        out = self.scratch / "out"
        self.succeeds(self.make("distros", OUT=out))
        for form in ("debian", "openwrt", "buildroot", "yocto"):
            tree = self.small_tree("6.12", form)
            built = {**contents(tree), **compose.total(tree, "6.12")}
            patches = sorted((out / form).rglob("*.patch"))
            subprocess.run(["patch", "-sfp1", "-F0", "--no-backup-if-mismatch"], cwd=tree,
                           input=b"".join(patch.read_bytes() for patch in patches), check=True)
            self.assert_holds(tree, {name: text for name, text in built.items() if text})
        listed = (out / "debian/patches/series.embedded-perf").read_text().split()
        self.assertEqual([out / "debian/patches" / name for name in listed],
                         sorted((out / "debian").rglob("*.patch")))

        self.succeeds(self.make("distros", OUT=out, SERIES="events"))
        self.assertEqual(len([*out.rglob("*.patch")]), 4 * 5)

    def refuses(self, tree, cause, command="apply", **variables):
        before = contents(tree)
        self.fails(self.make(command, KERNEL_SRC=tree, **variables), cause)
        self.assert_holds(tree, before)

    def test_apply_in_steps_and_again_and_undo(self):
        tree = self.small_tree("6.12")
        stock, folders, whole = contents(tree), {*tree.rglob("*")}, compose.total(tree, "6.12")
        self.succeeds(self.make("apply", KERNEL_SRC=tree, SERIES="call-chains"))
        self.assertTrue((tree / "kernel/events/unwind/walk.c").exists())
        self.assertFalse((tree / "kernel/events/hwpmu").exists())
        self.succeeds(self.make("apply", KERNEL_SRC=tree, SERIES="events,code-walk"))
        self.assertFalse((tree / "kernel/events/hwpmu").exists())
        self.succeeds(self.make("apply", KERNEL_SRC=tree, SERIES="counters"))
        self.assertIn("nothing has changed", self.succeeds(self.make("apply", KERNEL_SRC=tree)))
        self.assert_holds(tree, {name: text for name, text in {**stock, **whole}.items() if text})

        self.succeeds(self.make("unapply", KERNEL_SRC=tree))
        self.assert_holds(tree, stock)
        self.assertEqual({*tree.rglob("*")}, folders)
        self.refuses(tree, "has no .embedded-perf.json", "unapply")

    def test_later_changes_are_not_lost(self):
        tree = self.small_tree("6.12")
        self.succeeds(self.make("apply", KERNEL_SRC=tree))
        (tree / "kernel/events/unwind/walk.c").write_text("mine")
        for command in ("apply", "unapply"):
            self.refuses(tree, "walk.c has changed since", command)
        (tree / apply.RECORD).write_text("[")
        self.refuses(tree, "is damaged", "unapply")

    def test_dirty_file_in_a_git_tree(self):
        tree = self.small_tree("6.12")
        git(tree, "init", "--quiet")
        commit(tree, contents(tree), "stock")
        (tree / "notes").write_text("not in the way")
        with (tree / "mm/memory.c").open("a") as file:
            file.write("/* work */\n")
        self.refuses(tree, "mm/memory.c has uncommitted changes")
        self.refuses(tree, "unknown SERIES 'all'", SERIES="all")
        self.succeeds(self.make("apply", KERNEL_SRC=tree, SERIES="counters"))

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
        (self.top / "kernel/events/unwind/walk.c").write_text("newer")
        self.assertRaisesRegex(SeriesError, "changed in the checkout", self.refresh)
