# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# musl as a router has it: shared, and built for size.
. /src/tools/lab/recipes/common.sh

once configure /source/configure --target="$TRIPLET" --prefix=/musl --disable-static \
	--enable-optimize=size --enable-wrapper=gcc
make -j"$JOBS" DESTDIR=/out install
