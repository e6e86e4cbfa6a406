# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# QEMU for one target, with only the machines that the boards use.
. /src/tools/lab/recipes/common.sh

once configure /source/configure --target-list="$TARGET-softmmu" \
	--without-default-features --without-default-devices "--with-devices-$TARGET=lab" \
	--enable-tcg --enable-fdt=system --disable-download --disable-docs \
	--disable-debug-info --disable-install-blobs --disable-werror --disable-qom-cast-debug
ninja -j"$JOBS" "qemu-system-$TARGET"
strip -o /out/qemu "qemu-system-$TARGET"
