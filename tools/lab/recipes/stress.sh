# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The programs of make stress. They borrow the selftests' helpers.

mkdir /out/stress /out/lib
cd /src/tools/lab/stress || exit
options=(-O2 -Wall -Wno-unused -Wno-unused-result -Werror -D_GNU_SOURCE -I/source/tools/include
	-I/src/tools/testing/selftests/perf_profiling -I/source/tools/testing/selftests/perf_events)
"$CC" "${options[@]}" -static -pthread -o /work/stress \
	count.c events.c longest.c main.c sampler.c stacks.c tasks.c waiting.c
"$TRIPLET-strip" -o /out/stress/stress /work/stress

# A uprobe is given the offset in the file, whose first byte is mapped at __executable_start.
address() {
	"$TRIPLET-nm" /work/stress | awk -v name="$1" '$3 == name { print "0x" $1 }'
}
echo $(($(address probed) - $(address __executable_start))) >/out/stress/probed

"$CC" "${options[@]}" -shared -fPIC -DLIBRARY -o /out/stress/library.so unload.c
"$CC" "${options[@]}" -Wl,-rpath,/lib -o /out/stress/unload unload.c
loader=$(readelf -lW /out/stress/unload | sed -n 's/.*interpreter: \(.*\)]/\1/p')
install -D "$("$CC" -print-file-name="${loader##*/}")" "/out$loader"
"$TRIPLET-strip" -o /out/lib/libc.so.6 "$("$CC" -print-file-name=libc.so.6)"
