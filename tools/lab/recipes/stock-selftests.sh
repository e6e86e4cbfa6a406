# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The kernel's own selftests for perf, with the kernel's own headers.
. /src/tools/lab/recipes/common.sh

make_linux headers
mkdir /out/stock-selftests
make -C /source/tools/testing/selftests/perf_events OUTPUT=/out/stock-selftests ARCH="$ARCH" \
	CROSS_COMPILE="$TRIPLET-" USERLDFLAGS=-static KHDR_INCLUDES="-isystem /work/usr/include"
