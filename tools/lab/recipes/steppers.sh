# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The steppers, built for the host with sanitizers, in their two test programs.

tests=/src/tools/lab/tests/steppers
events=/src/arch/arm/events

# host.h stands in for every kernel header but the walker's own.
mkdir -p linux/perf asm
touch linux/{bitops,container_of,perf_event,types}.h asm/stack_walk.h
cp /src/include/linux/perf/stack_walk.h linux/perf

build() {
	"$CC" -O1 -g -Wall -Werror -fsanitize=address,undefined -fno-sanitize-recover=all \
		-D_GNU_SOURCE -include sys/cdefs.h -include "$tests/host.h" -I. -I"$events" \
		-I/source/tools/testing/selftests "$events"/{insn,phase,prologue}.c "$@"
}

build "$tests/probe.c" -o /out/probe
build "$tests/walks.c" "$events/frame_pointer.c" -o /out/walks
