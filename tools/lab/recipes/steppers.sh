# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The steppers, built for the host with sanitizers, in their test programs.

tests=/src/tools/lab/tests/steppers
arm=/src/arch/arm/events
mips=/src/arch/mips/events

# host.h stands in for every kernel header but the walker's own.
mkdir -p linux/perf asm
touch linux/{bitops,container_of,minmax,perf_event,types}.h asm/stack_walk.h
cp /src/include/linux/perf/stack_walk.h linux/perf

build() {
	"$CC" -O1 -g -Wall -Werror -fsanitize=address,undefined -fno-sanitize-recover=all \
		-D_GNU_SOURCE -include sys/cdefs.h -include "$tests/host.h" -I. \
		-I/source/tools/testing/selftests "$@"
}

build -I"$arm" "$arm"/{insn,phase,prologue}.c "$tests/probe.c" -o /out/probe
build -I"$arm" "$arm"/{insn,phase,prologue,frame_pointer}.c "$tests/walks.c" -o /out/walks
for test in mips_probe mips_rules; do
	build -I"$mips" "$mips"/{insn,frame_rule}.c "$tests/$test.c" -o "/out/$test"
done
