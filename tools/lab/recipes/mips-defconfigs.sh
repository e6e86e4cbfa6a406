# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Compiles the series' MIPS code in the defconfigs of CPUs that no board has, with perf turned on.
. /src/tools/lab/recipes/common.sh

loongson1=$(cd /source/arch/mips/configs && echo loongson1*_defconfig)
# 32r2el has the P5600, 64r6el the I6400 and P6600, and maltasmvp_eva the interAptiv.
for config in cavium_octeon_defconfig loongson3_defconfig "${loongson1%% *}" bmips_stb_defconfig \
	32r2el_defconfig 64r6el_defconfig maltasmvp_eva_defconfig micro32r2_defconfig; do
	folder=/work/$config
	make_linux O="$folder" "$config"
	/source/scripts/config --file "$folder/.config" -e PERF_EVENTS -e HW_PERF_EVENTS
	make_linux O="$folder" olddefconfig
	make_linux O="$folder" KCFLAGS=-Werror arch/mips/events/ kernel/events/{hwpmu/,stack_walk.o}
	test -e "$folder/arch/mips/events/pmu.o"
	touch "/out/$config"
done
