# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What a real board needs to be checked and profiled, in one archive.

mkdir perf-kit
cp /perf/bin/perf /src/tools/lab/kit/check-board perf-kit
for program in /selftests/selftests/*; do
	[ ! -x "$program" ] || "$TRIPLET-strip" -o "perf-kit/${program##*/}" "$program"
done
# A larger dictionary would need more memory to unpack than a small board has.
tar -c --sort=name --owner=0 --group=0 --mtime=@0 perf-kit | xz -6 --check=crc32 >/out/perf-kit.tar.xz
