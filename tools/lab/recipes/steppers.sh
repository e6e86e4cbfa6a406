# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The steppers, built for the host with sanitizers, in their test programs.
. /src/tools/lab/recipes/host-steppers.sh

probe=("${frames[@]}" "$code_walk/spread.c" "$tests/rule_probe.c")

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
