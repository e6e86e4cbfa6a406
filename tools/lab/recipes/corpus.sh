# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# One program for make accuracy. The guest gets root/, where nothing has symbols or even
# section headers. full/ has the same files with all that the build left in them.

read -ra compiler <<<"$COMPILER"
read -ra options <<<"$OPTIONS"
read -ra patterns <<<"$SOURCES"
sources=()
for pattern in "${patterns[@]}"; do
	mapfile -t -O "${#sources[@]}" sources < <(compgen -G "/source/$pattern")
done
if [ -d /zlib ]; then
	sources+=(/zlib/{adler32,crc32,deflate,infback,inffast,inflate,inftrees,trees,zutil}.c)
	options+=(-I/zlib)
fi
# Debian's luaconf.h wants a header that only its own build makes.
echo '#define DEB_HOST_MULTIARCH ""' >lua5.4-deb-multiarch.h

mkdir -p /out/full/{corpus/bin,lib}
if [ -d /musl ]; then
	compiler+=(-nostdinc -isystem /musl/include -isystem "$("$CC" -print-file-name=include)"
		   -B/musl/lib -L/musl/lib "-Wl,--dynamic-linker=/lib/ld-musl.so.1,--hash-style=sysv")
	cp /musl/lib/libc.so /out/full/lib/ld-musl.so.1
fi
program=/out/full/corpus/bin/$PROGRAM
"${compiler[@]}" -g -w -I. -o "$program" "${sources[@]}" "${options[@]}"

if [ ! -d /musl ]; then
	for file in $(readelf -lW "$program" | sed -n 's/.*interpreter: \(.*\)]/\1/p') \
		$(readelf -dW "$program" | sed -n 's|.*library: \[\(.*\)]|/lib/\1|p'); do
		install -D "$("$TRIPLET-gcc" -print-file-name="${file##*/}")" "/out/full$file"
	done
fi

cp -r /out/full /out/root
find /out/root -type f -exec "$TRIPLET-strip" --strip-section-headers {} +
