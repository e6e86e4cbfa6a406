# SPDX-License-Identifier: GPL-2.0
"""Chains from reading the code, where they need more than a default guest."""
import subprocess

from board_checks import NESTED, BoardTest, chains
from lab import boards, root, tap, userspace
from support import BASE, BOARD

ON_DISK = """
    set -e; dd if=/dev/zero of=/tmp/image bs=1M count=8; mke2fs -F /tmp/image; mkdir /disk
    losetup /dev/loop0 /tmp/image; mount -t ext2 /dev/loop0 /disk; cp /share/evicted_text /disk
    umount /disk; mount -t ext2 /dev/loop0 /disk"""


class SystemTest(BoardTest):
    def check_selftest(self, script):
        selftests = userspace.selftests(boards.load(BOARD).arch, BASE) / "selftests"
        text = self.output(script, BOARD=BOARD, CONFIG=boards.SYSTEM, SHARE=selftests)
        self.assertEqual([result.verdict for result in tap.parse(text)], ["passed"], text)


class Bpf(SystemTest):
    def test_stack_maps(self):
        self.check_selftest("/share/bpf_chain || :")


class EvictedText(SystemTest):
    def test_sample_brings_it_back(self):
        self.check_selftest(f"({ON_DISK}) >&2; /disk/evicted_text || :")


class NamesOnTheHost(BoardTest):
    """As the manual has it, for a big-endian program with no symbols or section headers."""

    def on_host(self, script):
        return subprocess.run(
            root.command(["bash", "-ec", script], write={"/share": self.scratch}, cwd="/share"),
            check=True, text=True, stdout=subprocess.PIPE).stdout

    def test_by_symfs_and_by_build_id(self):
        (self.scratch / "a.c").write_text(NESTED)
        self.succeeds(self.make("cross", BOARD="24k", SHARE=self.scratch, CMD=(
            "mkdir -p staging/share && $CC -Os -mips16 -minterlink-mips16 -static a.c "
            "-o staging/share/a && $TRIPLET-strip --strip-section-headers staging/share/a -o a")))
        self.output("perf record -q -g -e cycles -c 200003 -o /out/perf.data /share/a; "
                    "perf record -q -g -e cycles -c 200003 -o /out/ids.data --buildid-mmap "
                    "/share/a", BOARD="24k", CONFIG=boards.SYSTEM, SHARE=self.scratch,
                    OUT=self.scratch)
        self.assertEqual((self.scratch / "perf.data").read_bytes()[:8], b"2ELIFREP")

        for prepare, options in (("true", "--symfs staging"),
                                 ("perf buildid-cache --add staging/share/a", "-i ids.data")):
            found = chains(self.on_host(f"{prepare}; perf script -F comm,ip,sym,dso {options}"))
            in_leaf = [chain for chain in found if chain.startswith("leaf")]
            self.assertGreater(len(in_leaf), 100, options)
            self.assertEqual({" ".join(chain.split()[:4]) for chain in in_leaf},
                             {"leaf middle outer main"})
            self.assertRegex(self.on_host(f"{prepare}; perf report --stdio {options}"),
                             r"main\s+outer\s+middle\s+(\S+\s+)*leaf")
