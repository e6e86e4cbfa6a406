# SPDX-License-Identifier: GPL-2.0
"""make guest, make shell and make cross."""
import os
import subprocess

from lab import TOP, guest
from support import LabTest


class Guest(LabTest):
    def test_files_go_in_and_come_back(self):
        share, out = self.scratch / "my share", self.scratch / "out"
        (share / "deep").mkdir(parents=True)
        data = os.urandom(300000)
        (share / "deep/a file").write_bytes(data)
        done = self.guest("cp '/share/deep/a file' /out; echo to-out; echo to-err >&2; id -u",
                          SHARE=share, OUT=out)
        self.assertEqual(self.succeeds(done), "to-out\n0\n")
        self.assertIn("to-err", done.stderr)
        self.assertEqual((out / "a file").read_bytes(), data)

    def test_dates_of_the_hosts_files_move_no_sample(self):
        share = self.scratch / "share"
        share.mkdir()
        files = [share / str(number) for number in range(50)]
        samples = set()
        for date in (0x11111111, 0x6abcdefa):
            for file in files:
                file.touch()
                os.utime(file, (date, date))
            samples.add(self.output("cd /tmp; perf record -q ls -l /share >/dev/null;"
                                    "perf script -F time,ip --ns", SHARE=share, BOARD="24k"))
        self.assertEqual(len(samples), 1)
        self.assertGreater(samples.pop().count("\n"), 5)

    def test_failed_script_keeps_its_output(self):
        done = self.guest("echo kept | tee /out/file; exit 3", OUT=self.scratch)
        self.fails(done, "status 3")
        self.assertEqual(done.stdout, "kept\n")
        self.assertEqual((self.scratch / "file").read_text(), "kept\n")

    def test_leftover_process_and_dev_stdout(self):
        self.assertEqual(self.output("sleep 1000 & echo one; echo two >/dev/stdout; echo three"),
                         "one\ntwo\nthree\n")

    def test_script_saved_on_windows(self):
        self.assertEqual(self.output(b"\xef\xbb\xbfif true; then\r\necho yes\r\nfi\r\n"), "yes\n")

    def test_hang(self):
        self.fails(self.guest("while :; do :; done", TIMEOUT=5), "hangs")

    def test_kernel_warning(self):
        self.fails(self.guest("echo 512 >/proc/sys/kernel/tainted"), "the kernel warned")
        self.fails(self.guest("echo '<4>WARNING: CPU: 0' >/dev/kmsg"), "WARNING: CPU: 0")

    def test_guest_that_stops(self):
        self.fails(self.guest("reboot -f"), "stopped before its script ended")

    def test_shell(self):
        with subprocess.Popen(["make", "shell", f"OUT={self.scratch}"], cwd=TOP,
                              stdin=subprocess.PIPE, stdout=subprocess.PIPE) as shell:
            for line in shell.stdout:
                if b"Leave the shell" in line:
                    break
            shell.communicate(b"\necho $((6*7)) >/out/a; exit\n", timeout=guest.DEFAULT_TIMEOUT)
        self.assertEqual(shell.returncode, 0)
        self.assertEqual((self.scratch / "a").read_text(), "42\n")

    def test_cross_compiled_program_runs(self):
        (self.scratch / "a.c").write_text('int puts(const char *); int main() { puts("hi"); }')
        for name, cc in (("a", "$CC"), ("b", "$$CC"), ("c", "$(CC)")):
            self.succeeds(self.make("cross", CMD=f"{cc} -static a.c -o {name}", SHARE=self.scratch))
        self.assertEqual(self.output("cd /share; ./a; ./b; ./c", SHARE=self.scratch), "hi\n" * 3)
        self.fails(self.make("cross", CMD="exit 4", SHARE=self.scratch), "status 4")
