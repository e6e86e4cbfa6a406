# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The C-SKY model's decoder for the host, with functions that print in place of translating.

target=/src/tools/lab/qemu/overlay/target/csky
python3 /source/scripts/decodetree.py -o decoder.h "$target/insns.decode"
awk '/^typedef struct/ { prints = "" }
     /^    int [a-z0-9]+;$/ { sub(";", "", $2); prints = prints "printf(\" " $2 "=%d\", a->" $2 ");" }
     /^} arg_/ { printer[$2] = prints }
     /^typedef arg_/ { name = substr($3, 5, length($3) - 5)
	if (!seen[name]++)
		printf "static bool trans_%s(void *ctx, %s *a) { printf(\"%s\"); %s return true; }\n",
		       name, $2, name, printer[$2 ";"] }' decoder.h >printers.h
"$CC" -O1 -Wall -Werror -I. -I"$target" -o /out/print /src/tools/lab/tests/csky_decoder/print.c
