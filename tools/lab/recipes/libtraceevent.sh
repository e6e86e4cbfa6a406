# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Static libtraceevent, for perf's tracepoints.

"$CC" -O2 -D_GNU_SOURCE -I/source/include -I/source/include/traceevent -c /source/src/*.c
mkdir -p /out/lib/pkgconfig
"$TRIPLET-ar" rcs /out/lib/libtraceevent.a ./*.o
install -D -t /out/include/traceevent /source/include/traceevent/*.h
version=$(sed -n 's/^EP_\(VERSION\|PATCHLEVEL\|EXTRAVERSION\) = //p' /source/Makefile | paste -sd.)
cat >/out/lib/pkgconfig/libtraceevent.pc <<-EOF
	Name: libtraceevent
	Description: trace event parser
	Version: $version
	Cflags: -I/libtraceevent/include -I/libtraceevent/include/traceevent
	Libs: -L/libtraceevent/lib -ltraceevent
EOF
