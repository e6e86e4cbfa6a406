# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A libFuzzer program for each ISA.
. /src/tools/lab/recipes/host-unwinder.sh

fuzzer=(-O2 -fsanitize=fuzzer -fno-sanitize-coverage=stack-depth -Wno-unknown-pragmas
	-Wno-unused-function -Wno-bitfield-constant-conversion -Wno-sign-compare)
untraced=("${fuzzer[@]}" -fno-sanitize-coverage=trace-cmp)

# Comparisons are traced only where the magic numbers are, in the decoders, as that is slow.
for arch in arm csky loongarch mips; do
	compile "$arch" "${fuzzer[@]}" -- "/src/arch/$arch"/events/decode*.c
	compile "$arch" "${untraced[@]}" -- "${analysis[@]}" "${walker[@]}"
done

# link ISA ARCH ODD_PC HAS_BIG_ENDIAN ISA_MODE VARIANTS
link() {
	build "fuzz-$1" "$2" "${untraced[@]}" "-DODD_PC=$3" "-DHAS_BIG_ENDIAN=$4" "-DISA_MODE=$5" \
		"-DVARIANTS=$6" "$tests/fuzz.c" "/out/$2"/*.o
}

link ARM arm 0 0 0 0
link Thumb arm 1 0 0 0
link MIPS32 mips 0 1 0 MIPS_MODE_R6
link MIPS64 mips 0 1 MIPS_MODE_64 '(MIPS_MODE_R6|MIPS_MODE_OCTEON)'
link MIPS16e mips 1 1 MIPS_MODE_16 0
link LoongArch loongarch 0 0 0 0
link C-SKY csky 0 0 0 0
build fuzz-x86-64 x86 "${fuzzer[@]}" -fno-sanitize=alignment,pointer-overflow \
	"$tests/fuzz_x86.c"
rm -r /out/{arm,csky,loongarch,mips}
