# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The series' kselftests, built by their own Makefile.

mkdir /out/selftests
make -C /source/tools/testing/selftests/perf_profiling -j"$JOBS" OUTPUT=/out/selftests \
	ARCH="$ARCH" CROSS_COMPILE="$TRIPLET-" USERCFLAGS=-Werror USERLDFLAGS=-static KHDR_INCLUDES=
