# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A libFuzzer program for each ISA.
. /src/tools/lab/recipes/host-steppers.sh

# Comparisons are traced where the magic numbers are, in the decoders, as that is slow.
fuzzer=(-O2 -fsanitize=fuzzer -fno-sanitize-coverage=stack-depth -Wno-unknown-pragmas
	-Wno-unused-function -Wno-bitfield-constant-conversion -Wno-sign-compare)

# compile ARCH DECODER... -- SOURCE...: leaves their objects in the folder ARCH.
compile() {
	local arch=$1 source untraced=

	shift
	mkdir "/out/$arch"
	for source in "$@" "${frames[@]}" "$code_walk"/{code_stepper,rule_cache,spread}.c; do
		[ "$source" != -- ] || { untraced=-fno-sanitize-coverage=trace-cmp; continue; }
		build "$arch/$(tr / - <<<"${source#/src/}").o" "$arch" "${fuzzer[@]}" $untraced \
			-c "$source"
	done
}

# link ISA ARCH ODD_PC WIDE_SLOTS HAS_BIG_ENDIAN ISA_CODE VARIANTS [PREFIX of its records' names]
link() {
	build "fuzz-$1" "$2" "${fuzzer[@]}" -fno-sanitize-coverage=trace-cmp "-DODD_PC=$3" \
		"-DWIDE_SLOTS=$4" "-DHAS_BIG_ENDIAN=$5" "-DISA_CODE=$6" "-DVARIANTS=$7" \
		${8:+"-DRECORDS=$8_walk_frame_pointers" "-DUSER_WALK=$8_user_walk"} \
		"$tests/fuzz.c" "/out/$2"/*.o
}

compile arm "$arm"/{decode_arm,decode_thumb,insn}.c -- "$arm"/{phase,prologue,frame_pointer}.c
link ARM arm 0 0 0 0 0 arm
link Thumb arm 1 0 0 0 0 arm
compile mips "$mips"/insn{,16}.c --
link MIPS32 mips 0 0 1 0 MIPS_CODE_R6
link MIPS64 mips 0 1 1 MIPS_CODE_64 '(MIPS_CODE_R6|MIPS_CODE_OCTEON)'
link MIPS16e mips 1 0 1 MIPS_CODE_16 0
compile loongarch "$loongarch/insn.c" -- "$loongarch"/{prologue,frame_pointer}.c
link LoongArch loongarch 0 1 0 0 0 la
compile csky "$csky/insn.c" -- "$csky/frame_pointer.c"
link C-SKY csky 0 0 0 0 0 csky
build fuzz-x86-64 x86 "${fuzzer[@]}" -fno-sanitize=alignment,pointer-overflow \
	"$tests/fuzz_x86.c"
rm -r /out/{arm,mips,loongarch,csky}
