# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# QEMU for $TARGET, one of $TARGETS, with only the machines that the boards use.
. /src/tools/lab/recipes/common.sh

read -ra targets <<<"$TARGETS"
devices=("${targets[@]/%/=lab}")
once "configure-${TARGETS// /-}" /source/configure \
	--target-list="${targets[*]/%/-softmmu}" \
	--without-default-features --without-default-devices "${devices[@]/#/--with-devices-}" \
	--enable-tcg --enable-fdt=system --disable-download --disable-docs \
	--disable-debug-info --disable-install-blobs --disable-werror --disable-qom-cast-debug
ninja -j"$JOBS" "qemu-system-$TARGET"
strip -o "/out/qemu-system-$TARGET" "qemu-system-$TARGET"
