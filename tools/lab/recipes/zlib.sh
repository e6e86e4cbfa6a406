# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Static zlib, which libelf needs.
. /src/tools/lab/recipes/common.sh

once copy copy_source
once configure env CHOST="$TRIPLET" CFLAGS=-O2 ./configure --static --prefix=/
make -j"$JOBS" libz.a
install -D -t /out/lib libz.a
install -D -t /out/include zlib.h zconf.h
