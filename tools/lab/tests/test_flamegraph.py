# SPDX-License-Identifier: GPL-2.0
"""From a program or a recording to a flame graph with names."""
import http.server
import os
import random
import re
import shutil
import tarfile
import threading
from collections import Counter
from functools import partial
from unittest import mock
from xml.etree import ElementTree

from flame_checks import FlameTest, figure
from lab import LAB
from lab.flame import binary, picture

BY_POINTER = ("main", "calls_pointer", "only_by_pointer", "leaf")
AT_THE_END = ("main", "ends_in_a_call", "never_returns", "leaf")
ODD_NAME = """a<b>&c;d"e\\');alert(1);//</script>_[k] é 12"""
BUILDS = {"cortex-a15": ("-O2 -marm", "-O2 -mthumb -mcpu=cortex-a9"),
          "24k": ("-O2", "-Os -mips16 -minterlink-mips16 -fno-pie"), "la464": ("-O2",)}


class QuietHandler(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


class Program(FlameTest):
    def build(self, board="24k", options="-Os -mips16 -minterlink-mips16"):
        """The program in build/ has symbols. That in share/ has not even section headers."""
        shutil.copy(LAB / "tests/programs/named.c", self.scratch)
        self.succeeds(self.make("cross", BOARD=board, SHARE=self.scratch, CMD=(
            f"mkdir -p build/deep share && $CC {options} -static -fno-toplevel-reorder named.c "
            "-o build/deep/named && $TRIPLET-strip --strip-section-headers build/deep/named "
            "-o share/named && $TRIPLET-objcopy --only-keep-debug build/deep/named named.debug")))

    def run_it(self, board="24k", command="named", **variables):
        self.summary = self.succeeds(self.make("run", BOARD=board, SHARE=self.scratch / "share",
                                               CMD=command, OUT=self.scratch / "out", **variables))
        return shutil.copy(self.scratch / "out/perf-recording.tar.gz", self.scratch)

    def record(self, options):
        self.output(f"perf record -q {options} -o /out/perf.data /share/named",
                    SHARE=self.scratch / "share", OUT=self.scratch, BOARD="24k")
        return self.scratch / "perf.data"

    def check_names(self):
        for chain in (BY_POINTER, AT_THE_END):
            self.assertAlmostEqual(self.share(";".join(chain)), 48, delta=6)


class Names(Program):
    def test_by_function_without_symbols_and_by_name_with_them(self):
        for board, options in ((board, each) for board in BUILDS for each in BUILDS[board]):
            with self.subTest(f"{board} {options}"):
                self.build(board, options)
                archive = self.run_it(board)
                self.assertIn("no sample was lost or throttled", self.summary)
                self.assertGreater(figure("of the user call chains are whole", self.summary), 95)
                self.assertGreater(figure("only the start", self.summary), 90)
                self.assertRegex(self.summary, r"9\d\.\d%  /share/named")
                starts = {each.name: f"named+{each.start:#x}" for each in
                          binary.Binary(self.scratch / "build/deep/named").symbols()}
                # A function that is called only by a pointer is found by its prologue.
                chain = ";".join(starts[name] for name in AT_THE_END[1:])
                self.assertGreater(self.share(chain), 40, self.stacks().most_common(3))
                self.assertEqual(len({*self.stacks().most_common(1)[0][0].split(";")[-4:]}), 4)

                summary = self.draw(archive, SYMFS=self.scratch / "build")
                self.check_names()
                self.assertGreater(figure("of the time has a name", summary), 95)
                self.assertGreater(self.share("do_exit_[k]") + self.share("execve_[k]"), 0)

    def test_from_a_file_of_debugging_information_alone(self):
        self.build()
        data = self.record("-g --buildid-mmap")
        self.assertIn("[named]", self.draw(data) and self.stacks().most_common(1)[0][0])
        (self.scratch / "debug").mkdir()
        shutil.copy(self.scratch / "named.debug", self.scratch / "debug/any name")
        self.draw(data, SYMFS=self.scratch / "debug")
        self.check_names()

    def test_from_debuginfod(self):
        self.build(options=f"-O2 -Wl,--build-id=0x{os.urandom(20).hex()}")
        archive = self.run_it()
        served = self.scratch / "buildid" / binary.build_id(self.scratch / "named.debug")
        served.mkdir(parents=True)
        shutil.copy(self.scratch / "named.debug", served / "debuginfo")
        handler = partial(QuietHandler, directory=self.scratch)
        with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            with mock.patch.dict(os.environ, no_proxy="127.0.0.1",
                                 DEBUGINFOD_URLS=f"http://127.0.0.1:{server.server_port}"):
                self.draw(archive)
            server.shutdown()
        self.check_names()

    def test_another_build_is_refused_with_or_without_a_build_id(self):
        for ids in ("-Wl,--build-id", "-Wl,--build-id=none"):
            with self.subTest(ids):
                self.build(options=f"-O2 {ids}")
                archive = self.run_it(SYMFS=self.scratch / "build")
                self.check_names()
                self.build(options=f"-O1 {ids}")
                summary = self.draw(archive, SYMFS=self.scratch / "build")
                self.assertRegex(summary, "refused .*/build/deep/named, which is not the /share/")
                self.assertEqual(self.share("leaf"), 0)

    def test_generated_code_by_its_map_file(self):
        self.build(options="-O2")
        (self.scratch / "share/name").write_text(ODD_NAME)
        self.run_it(command='named "$(cat name)"')
        self.assertAlmostEqual(self.share(ODD_NAME.replace(";", ":")), 32, delta=5)
        self.assertIn(ODD_NAME, [frames[0] for frames in self.frames()])


class Picture(FlameTest):
    def test_any_name_stays_text(self):
        chance = random.Random(1)
        names = {ODD_NAME, *("".join(chance.choices("""<>&;"'\\` 1.é€_[k]-""", k=30)).strip() + "7"
                             for _ in range(40))}
        svg = picture.draw(Counter({("root", name): 10 for name in names}), ODD_NAME, "cycles")
        tree = ElementTree.fromstring(svg.encode())
        titles = {title.text for title in tree.iterfind(".//{*}title")}
        for name in names:
            self.assertIn(f"{name} (10 cycles, {100 / len(names):.2f}%)", titles)
        self.assertEqual(len(tree.findall(".//{*}script")), 1)
        for group in tree.iterfind(".//{*}g"):
            self.assertRegex(group.get("onmouseover"), r"^s\('([^'\\]|\\x\w\w)*'\)$")


class Recordings(Program):
    def test_stacks_are_weighted_by_period(self):
        self.build()
        self.draw(self.record("-g --buildid-mmap"), SYMFS=self.scratch / "build")
        periods = [*map(int, re.findall(r": (\d+) cycles",
                                        (self.scratch / "out/samples.txt").read_text()))]
        self.assertGreater(max(periods), 100 * min(periods))
        self.assertEqual(self.stacks().total(), sum(periods))

    def test_fixed_period_no_chains_and_a_second_event(self):
        self.build()
        summary = self.draw(self.record("-e cycles/period=100003/,page-faults/period=1/"),
                            SYMFS=self.scratch / "build")
        self.assertIn("There are no call chains", summary)
        self.assertIn("samples of other events", summary)
        self.assertIn("only the name and the size", summary)
        self.assertGreater(self.share("named;leaf"), 90)
        self.assertEqual(self.stacks().total() % 100003, 0)

    def test_data_mapping_is_not_taken_for_the_text(self):
        """The board is big-endian, so the host's perf shows no mapping's permissions."""
        self.build()
        self.draw(self.record("-g -d"), SYMFS=self.scratch / "build")
        self.check_names()

    def test_truncated_or_foreign_file(self):
        self.build()
        archive = self.run_it()
        packed, data = open(archive, "rb").read(), (self.scratch / "out/perf.data").read_bytes()
        with tarfile.open(self.scratch / "other.tar.gz", "w:gz") as other:
            other.add(self.scratch / "named.c", "named.c")
        cases = [(data[:length], "is truncated") for length in (8, 100, len(data) // 2, -1)]
        cases += [(data[:48] + bytes(8) + data[56:], "perf record was killed"),
                  (data[:8] + b"\1" * 32 + data[40:], "perf cannot read"),
                  (packed[:len(packed) // 2], "is truncated"), (b"", "neither a perf.data"),
                  ((self.scratch / "named.debug").read_bytes(), "neither a perf.data"),
                  ((self.scratch / "other.tar.gz").read_bytes(), "has no perf.data")]
        for content, cause in cases:
            (self.scratch / "bad").write_bytes(content)
            self.fails(self.make("flamegraph", DATA=self.scratch / "bad", OUT=self.scratch / "no"),
                       cause)
        self.assertFalse((self.scratch / "no").exists())
        self.fails(self.make("flamegraph"), "needs DATA=")

    def test_command_that_fails(self):
        self.fails(self.make("run", CMD="exit 3", OUT=self.scratch), "CMD failed with status 3")
        self.fails(self.make("run", SHARE=self.scratch), "also needs CMD")
