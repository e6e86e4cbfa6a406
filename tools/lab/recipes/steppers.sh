# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The steppers, built for the host with sanitizers, in their test programs.

tests=/src/tools/lab/tests/steppers
arm=/src/arch/arm/events
csky=/src/arch/csky/events
mips=/src/arch/mips/events
loongarch=/src/arch/loongarch/events
frames=(/src/kernel/events/frames/{literal,prologue,rule,search,trail}.c)
code_walk=/src/kernel/events/code_walk
probe=("${frames[@]}" "$code_walk/spread.c" "$tests/rule_probe.c")

# host.h stands in for every kernel header but the walker's own.
mkdir -p linux/perf asm
touch linux/{bitops,container_of,minmax,perf_event,string,types}.h asm/{opcodes,stack_walk}.h
cp /src/include/linux/perf/{code_walk,frame_insn,frame_rule,stack_walk}.h linux/perf

# build PROGRAM ARCH SOURCE...
build() {
	"$CC" -O1 -g -Wall -Werror -fsanitize=address,undefined -fno-sanitize-recover=all \
		-D_GNU_SOURCE -include sys/cdefs.h -include "$tests/host.h" -I. \
		-I"/src/arch/$2/events" -I"/src/arch/$2/include" -I/src/kernel/events \
		-I/source/tools/testing/selftests -o "/out/$1" "${@:3}"
}

build probe arm "$arm"/{insn,phase,prologue}.c "$tests/probe.c"
build walks arm "$arm"/{insn,phase,prologue,frame_pointer}.c "$tests/walks.c"
build mips_rules mips "${frames[@]}" "$mips"/insn{,16}.c "$tests/mips_rules.c"
build loongarch_walks loongarch "${frames[@]}" "$loongarch"/{insn,prologue,frame_pointer}.c \
	"$tests/loongarch_walks.c"
build arm_code_walks arm "${frames[@]}" "$arm"/decode_{arm,thumb}.c \
	"$code_walk"/{code_stepper,rule_cache,spread}.c "$tests/arm_code_walks.c"
build arm_probe arm "${probe[@]}" "$arm"/decode_{arm,thumb}.c
build mips_probe mips "${probe[@]}" "$mips"/insn{,16}.c
build csky_walks csky "${frames[@]}" "$csky"/{insn,frame_pointer}.c "$tests/csky_walks.c"
build csky_probe csky "${probe[@]}" "$csky/insn.c"
build loongarch_probe loongarch "${probe[@]}" "$loongarch/insn.c"
