# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# binutils, GCC for C, and glibc for a CK860 with no FPU. They work wherever they are put.
. /src/tools/lab/recipes/common.sh

prefix=/work/prefix
sysroot=$prefix/$TARGET/sysroot
export PATH=$prefix/bin:$PATH MAKEFLAGS=-j$JOBS
unset CC

in_subshell() (
	"$@"
)

# unpack NAME TAR-OPTION...: into NAME, and go to an empty folder to build it in.
unpack() {
	rm -rf "/work/$1"
	mkdir -p "/work/$1/build"
	cd "/work/$1" || return
	tar -xf "/$1"/usr/src/*/*.tar.xz --strip-components=1 --no-same-owner "${@:2}"
	cd build || return
}

binutils() {
	unpack binutils --exclude='*/testsuite/*/*'
	../configure --target="$TARGET" --prefix="$prefix" --with-sysroot="$sysroot" \
		--with-system-zlib --without-{zstd,debuginfod} CFLAGS='-O1 -pipe' MAKEINFO=true \
		--disable-{nls,werror,gdb,sim,gprof,gprofng,gold,libctf,plugins,dependency-tracking}
	make MAKEINFO=true all-{binutils,gas,ld}
	make MAKEINFO=true install-strip-{binutils,gas,ld}
}

# One pass will do: libgcc needs no C library, and an empty limits.h makes GCC's lead to glibc's.
configure_gcc() {
	unpack gcc --exclude='*/gcc/testsuite/[!s]*' --exclude={libgo,libstdc++-v3,libphobos,ada,po}
	# Debian has removed the manuals, and with this the build's checks on them.
	patch -d .. -p2 <"$(echo /gcc/usr/src/*/debian/patches/gcc-gfdl-build.diff)"
	mkdir -p "$sysroot/usr/include"
	touch "$sysroot/usr/include/limits.h"
	../configure --target="$TARGET" --prefix="$prefix" --with-sysroot="$sysroot" \
		--with-cpu=ck860 --with-float=soft --with-endian=little --enable-languages=c \
		--with-glibc-version=2.41 --without-headers --with-newlib --with-system-zlib \
		--without-{isl,zstd} MAKEINFO=true \
		--disable-{shared,threads,multilib,nls,lto,plugin,analyzer,gcov,fixincludes,checking} \
		{C,CXX}FLAGS='-O1 -pipe' {C,CXX}FLAGS_FOR_BUILD=-O0 CFLAGS_FOR_TARGET='-O2 -g1'
}

make_gcc() {
	local target

	for target in all-gcc install-strip-gcc all-target-libgcc install-target-libgcc; do
		make -C /work/gcc/build MAKEINFO=true "$target"
	done
}

configure_glibc() {
	unpack glibc
	# No guest converts character sets or runs glibc's own programs.
	printf 'subdir := iconvdata\ninclude ../Makeconfig\ninclude ../Rules\n' >../iconvdata/Makefile
	echo 'build-programs = no' >configparms
	../configure --host="$TARGET" --build="$(gcc -dumpmachine)" --prefix=/usr \
		--with-headers="$sysroot/usr/include" --enable-kernel=6.1 CXX=false MAKEINFO=: \
		--disable-{werror,nscd,build-nscd,timezone-tools} CFLAGS='-O2 -pipe'
}

once binutils in_subshell binutils
once configure-gcc in_subshell configure_gcc
once gcc make_gcc
once headers make -C /linux ARCH=csky O=/work/headers INSTALL_HDR_PATH="$sysroot/usr" headers_install
once configure-glibc in_subshell configure_glibc
once glibc make -C /work/glibc/build CXX=
make -C /work/glibc/build CXX= install DESTDIR="$sysroot"
cp -a "$prefix"/. /out
