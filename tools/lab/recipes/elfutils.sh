# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Static libelf and libdw, for perf's symbols and DWARF unwinding.
. /src/tools/lab/recipes/common.sh

once copy copy_source
once configure ./configure --host="$TRIPLET" --prefix=/ --disable-nls --disable-demangler \
	--disable-debuginfod --disable-libdebuginfod --without-bzlib --without-lzma \
	--without-zstd --disable-dependency-tracking \
	CFLAGS='-O2 -Wno-error' CPPFLAGS=-I/zlib/include LDFLAGS=-L/zlib/lib
make -j"$JOBS" -C lib libeu.a
make -j"$JOBS" -C libelf libelf.a
make -C libdw known-dwarf.h
for part in cpu ebl dwelf dwfl; do
	make -j"$JOBS" -C "lib$part" "lib$part.a"
done
make -j"$JOBS" -C backends libebl_backends.a
make -j"$JOBS" -C libdw libdw.a

install -D -t /out/lib libelf/libelf.a libdw/libdw.a
# libelf.a calls into this object and does not contain it.
"$TRIPLET-ar" r /out/lib/libelf.a lib/eu-search.o
install -D -t /out/include libelf/{libelf,gelf,nlist}.h libdw/dwarf.h
install -D -t /out/include/elfutils version.h libdw/{libdw,known-dwarf}.h \
	libdwfl/libdwfl.h libdwelf/libdwelf.h
# perf links these whether or not elfutils uses them.
for library in lzma bz2 zstd ebl; do
	"$TRIPLET-ar" rc "/out/lib/lib$library.a"
done
