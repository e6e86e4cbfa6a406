# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# GCC's tests that check themselves when run, each with the options that it asks for.
# Those that do not compile for this target are named in /torture/left-out.

tar -xf /source/usr/src/*/*.tar.xz --strip-components=3 --no-same-owner --wildcards \
	'*/gcc/testsuite/gcc.c-torture/execute' '*/gcc/testsuite/gcc.dg/*.h'
cd gcc.c-torture/execute || exit
mkdir -p /out/{torture/bin,lib}

compile() {
	local options

	read -ra options < <(sed -En 's/.*dg-(additional-)?options *\{? *"([^"]*)" *\}? *\} *\*\/.*/\2/p' "$1" |
			     xargs)
	"$CC" -O2 -w -fpermissive -s "${options[@]}" -o "/out/torture/bin/${1%.c}" "$1" -lm ||
		echo "$1" >>/out/torture/left-out
}
export -f compile

touch /out/torture/left-out
# shellcheck disable=SC2016
printf '%s\n' ./*.c | cut -c3- | xargs -P"$JOBS" -n1 bash -c 'compile "$1"' compile
cp "$("$CC" -print-sysroot)"/lib/{ld-*,lib[cm].so.6} /out/lib
