# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The cost benchmark, once for each "name compiler option..." line of $LAYOUTS,
# and once with no frame pointer.

mkdir /out/bench
while read -ra layout; do
	"${layout[@]:1}" -O2 -Wall -Werror -static -fno-omit-frame-pointer \
		-o "/out/bench/${layout[0]}" /src/tools/lab/bench/sample_cost.c
done <<<"$LAYOUTS"
"$CC" -O2 -Wall -Werror -static -o /out/bench/plain /src/tools/lab/bench/sample_cost.c
