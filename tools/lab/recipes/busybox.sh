# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A static BusyBox, the guest's user space.
. /src/tools/lab/recipes/common.sh

build() {
	make -C /source O=/work CROSS_COMPILE="$TRIPLET-" -j"$JOBS" "$@"
}

configure() {
	build defconfig
	# tc needs kernel headers that are gone, and the SHA assembly is for x86.
	sed -i -E -e 's/^# (CONFIG_STATIC) is not set/\1=y/' \
		-e 's/^(CONFIG_(TC|SHA[0-9]+_HWACCEL))=y/# \1 is not set/' .config
	build oldconfig </dev/null
}

once configure configure
build busybox
install -D busybox /out/bin/busybox
