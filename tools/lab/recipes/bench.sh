# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The benchmarks. That of a sample is built once for each "name compiler option..." line of
# $LAYOUTS, and once with no frame pointer.

# A hundred functions that have frames, of some forty instructions each
for n in {100..199}; do
	echo "static unsigned int hot$n(unsigned int value) {"
	for round in {0..7}; do
		echo "value = (value + $((n + round))) ^ value << 5 ^ value >> 3;"
	done
	echo "return mix(value) + $n; }"
done >hot.h
echo "static unsigned int (*const hot[])(unsigned int) = { $(printf 'hot%d,' {100..199}) };" \
	>>hot.h

# Distinct functions, as recursion would flatter anything that remembers a frame
for n in {1..120}; do
	echo "static __attribute__((noinline)) void level$n(void) { level$((n - 1))(); asm(\"\"); }"
done >levels.h

mkdir /out/bench
cd /src/tools/lab/bench || exit
options=(-O2 -Wall -Werror -static -I/work)
while read -ra layout; do
	[ ${#layout[@]} = 0 ] || "${layout[@]:1}" "${options[@]}" -fno-omit-frame-pointer \
		-o "/out/bench/${layout[0]}" sample_cost.c
done <<<"$LAYOUTS"
"$CC" "${options[@]}" -o /out/bench/plain sample_cost.c
"$CC" "${options[@]}" -o /out/bench/count count_cost.c
"$CC" "${options[@]}" -o /out/bench/timed timed.c
