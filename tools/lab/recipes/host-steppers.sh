# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# For the recipes that build the steppers for the host: their sources, and how to compile them.

tests=/src/tools/lab/tests/steppers
arm=/src/arch/arm/events
csky=/src/arch/csky/events
mips=/src/arch/mips/events
loongarch=/src/arch/loongarch/events
frames=(/src/kernel/events/frames/{literal,prologue,rule,search,trail}.c)
code_walk=/src/kernel/events/code_walk

# host.h stands in for every kernel header but the walker's own.
mkdir -p linux/perf linux/sched asm
touch linux/{bitops,container_of,minmax,perf_event,string,types,sched/task_stack}.h
touch asm/{opcodes,stack_walk,unwind}.h
cp /src/include/linux/perf/{code_walk,frame_insn,frame_rule,stack_walk}.h linux/perf
cp -r /src/include/asm-generic .

# build PROGRAM ARCH SOURCE...
build() {
	"$CC" -O1 -g -Wall -Werror -fsanitize=address,undefined -fno-sanitize-recover=all \
		-ftrivial-auto-var-init=pattern -D_GNU_SOURCE -include sys/cdefs.h \
		-include "$tests/host.h" -I. \
		-I"/src/arch/$2/events" -I"/src/arch/$2/include" -I/src/kernel/events \
		-I/source/tools/testing/selftests -o "/out/$1" "${@:3}"
}
