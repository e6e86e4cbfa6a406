# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash

# BusyBox's own options come first, so that the build's choice of -O wins.
kbuild() {
	make O=/work CROSS_COMPILE="$TRIPLET-" CC="$COMPILER" LD="$COMPILER -nostdlib -no-pie" \
		EXTRA_CFLAGS="$(grep -o ' -O.' <<<"$COMPILER") -g1 -w" -j"$JOBS" "$@"
}

kbuild allnoconfig
for option in BUSYBOX LFS ASH ASH_ECHO ASH_TEST FEATURE_SH_MATH AWK SED GREP SORT \
	FEATURE_SORT_BIG UNIQ DIFF GZIP GUNZIP TAR FEATURE_TAR_CREATE SHA1SUM; do
	sed -i "s/^# CONFIG_$option is not set/CONFIG_$option=y/" /work/.config
done
kbuild oldconfig < <(yes "")
kbuild busybox_unstripped
cp /work/busybox_unstripped "$OUTPUT"
