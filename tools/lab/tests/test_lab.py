# SPDX-License-Identifier: GPL-2.0
"""The lab's commands and its cache."""
import mmap
import os
from unittest import mock

from lab import LAB, LabError, boards, cache, depends, guest, kernel, tap
from support import LabTest


class BadInput(LabTest):
    def test_variables(self):
        for cause, variables in (("unknown BOARD 'vax'", {"BOARD": "vax"}),
                                 ("unknown LINUX", {"LINUX": "2.6"}),
                                 ("unknown KERNEL", {"KERNEL": "mine"}),
                                 ("unknown IRQ", {"IRQ": "shared"}),
                                 ("from 1 to 1", {"BOARD": "cortex-a8", "CPUS": 2}),
                                 ("CPUS=two", {"CPUS": "two"}),
                                 ("TIMEOUT=soon", {"TIMEOUT": "soon"}),
                                 ("is not a folder", {"SHARE": self.scratch / "none"})):
            self.fails(self.guest("true", **variables), cause)

    def test_missing_arguments(self):
        self.fails(self.make("guest"), "SCRIPT=")
        self.fails(self.make("guest", SCRIPT=self.scratch / "none"), "No such file")
        self.fails(self.make("cross"), "CMD=")
        self.fails(self.make("apply"), "KERNEL_SRC=")
        self.fails(self.make("check", ONLY="no such suite"), "no suite")
        self.fails(self.make("check", FRESH="1"), "FRESH=1 is neither yes nor no")

    def test_help_names_every_command(self):
        depends.on_sources([LAB / "help.txt"])
        text = self.succeeds(self.make("help"))
        for command in ("run", "check", "check-all", "guest", "shell", "cross", "bench", "edit",
                        "refresh", "series", "apply"):
            self.assertIn(f"make {command} ", text)
        self.assertIn("cortex-a9", text)


class Cache(LabTest):
    def setUp(self):
        super().setUp()
        patcher = mock.patch.object(cache, "CACHE", self.scratch)
        patcher.start()
        self.addCleanup(patcher.stop)

    def test_entry_is_built_once_for_each_input(self):
        build = mock.Mock()
        first = cache.entry("thing", ["a"], build)
        self.assertEqual(cache.entry("thing", ["a"], build), first)
        self.assertNotEqual(cache.entry("thing", ["b"], build), first)
        self.assertEqual(build.call_count, 2)

    def test_failure_leaves_no_entry_and_names_the_log(self):
        def build(step, out):
            step.run(["sh", "-c", f"touch '{out}/half'; echo 'x.c: error: boom'; echo more; false"])

        with self.assertRaisesRegex(LabError, r"boom \(log: .*thing.log\)"):
            cache.entry("thing", [], build)
        self.assertEqual(list((self.scratch / "entries").iterdir()), [])
        self.assertEqual(list(cache.entry("thing", [], mock.Mock()).iterdir()), [])

    def test_interrupted_work_resumes_without_torn_objects(self):
        with self.assertRaises(KeyboardInterrupt), cache.work_folder("thing", []) as work:
            os.utime(work / ".running", (1000, 1000))
            for name, time in (("whole.o", 1010), ("torn.o", 1100), ("source.c", 1100)):
                (work / name).write_text("data")
                os.utime(work / name, (time, time))
            raise KeyboardInterrupt
        with cache.work_folder("thing", []) as work:
            self.assertEqual(sorted(file.name for file in work.glob("[!.]*")),
                             ["source.c", "whole.o"])

    def test_full_disk(self):
        with mock.patch("shutil.disk_usage", return_value=mock.Mock(free=1 << 20)):
            self.assertRaisesRegex(LabError, "the disk is full", cache.entry, "a", [], mock.Mock())
        with self.assertRaisesRegex(LabError, "the disk is full"):
            cache.entry("b", [], lambda step, out: step.run(["cp", __file__, "/dev/full"]))


class Initramfs(LabTest):
    def test_dates_are_cleared_in_one_that_ends_with_a_page(self):
        def archive(date, size):
            # The data looks like a header, and must stay as it is.
            data = b"070701".ljust(size, b"1")
            fields = (1, 0o100644, 0, 0, 1, date, size, 0, 0, 0, 0, 2, 0)
            return 2 * (b"070701" + b"%08X" * 13 % fields + b"a\0" + data)

        file = self.scratch / "initramfs"
        # The last search goes in strides, and only some sizes bring it to the very end.
        for size in range(112, 176, 4):
            file.write_bytes(archive(0x6abcdefa, size).ljust(2 * mmap.PAGESIZE, b"\0"))
            with file.open("r+b") as opened:
                mapping = mmap.mmap(opened.fileno(), 0)
            # Shrinking leaves a hole after the mapping, so that a read past its end is a crash.
            mapping.resize(mmap.PAGESIZE)
            with mock.patch.object(mmap, "mmap", return_value=mapping):
                guest._clear_dates(file)
            self.assertEqual(file.read_bytes().rstrip(b"\0"), archive(0, size))


class Configurations(LabTest):
    def test_chosen_configuration_overrides_every_other_fragment(self):
        arches = {board.arch.name: board.arch for board in map(boards.load, boards.names())}
        fragments = sorted((LAB / "arch").glob("*+*.config"))
        self.assertTrue(fragments)
        for fragment in fragments:
            arch, config = fragment.stem.split("+")
            wanted = {line for line in fragment.read_text().splitlines()
                      if line.startswith(("CONFIG_", "# CONFIG_"))}
            found = kernel.environment(arches[arch], "6.12", config, whole_series=True)["OPTIONS"]
            self.assertEqual(wanted - {*found.splitlines()}, set(), fragment.name)


class Parsers(LabTest):
    def test_skips_failures_and_missing_results(self):
        results = tap.parse("1..4\nok 1 a\n# why\nnot ok 2 b\nok 3 c # SKIP one CPU\n")
        self.assertEqual([(result.name, result.verdict) for result in results],
                         [("a", "passed"), ("b", "failed"), ("c", "skipped"), ("plan", "failed")])
        self.assertEqual([result.detail for result in results[1:3]], ["# why", "one CPU"])
        self.assertEqual(tap.parse("")[0].verdict, "failed")

    def test_only_the_wake_up_may_use_rcu_offline(self):
        def report(file, caller):
            lines = ("WARNING: suspicious RCU usage", "6.12", "---", f"{file}:1", f"[<1>] {caller}")
            return "".join(f"[ 0.1] {line}\n" for line in lines)

        wake_up = report("irqdomain.c", "idle_play_dead")
        self.assertEqual(guest.complaints(wake_up), [])
        for other in (report("core.c", "idle_play_dead"), report("irqdomain.c", "do_idle")):
            self.assertEqual(len(guest.complaints(wake_up + other)), 1)

    def test_only_the_watch_masks_may_be_overrun(self):
        def report(file, array):
            return (f"[ 1.0] UBSAN: array-index-out-of-bounds in arch/mips/{file}:82:32\n"
                    f"[ 1.0] index 4 is out of range for type '{array}'\n")

        masks = report("kernel/proc.c", "u16 [4]")
        self.assertEqual(guest.complaints(masks), [])
        for other in (report("events/pmu.c", "u16 [4]"), report("kernel/proc.c", "int [4]")):
            self.assertEqual(len(guest.complaints(masks + other)), 1)
