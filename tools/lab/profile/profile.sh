#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# What make run does in the guest.
set -e
cd /out

show() {
	printf '\n$ %s\n' "$*"
	"$@" 2>&1
}

show perf stat -e cycles,instructions lua /share/workload.lua
show perf record -e cycles -g lua /share/workload.lua
show perf report --stdio --no-children --sort dso,symbol --call-graph graph,2,caller \
	--percent-limit 4
perf report --stdio >report.txt
perf script -F comm,ip,sym,dso >samples.txt

# For perf report on the host, with --symfs.
mkdir -p symfs/bin
cp /bin/lua symfs/bin
cp /proc/kallsyms .
