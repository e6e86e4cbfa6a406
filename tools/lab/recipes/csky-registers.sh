# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The C-SKY register tables of mainline's perf, with their test, in one program for the host.

util=/source/tools/perf/util

# The real header brings in most of perf.
{
	echo '#include <string.h>'
	grep '^#define EF_CSKY_' "$util/include/dwarf-regs.h"
} >dwarf-regs.h

"$CC" -O1 -g -Wall -Werror -fsanitize=address,undefined -fno-sanitize-recover=all -D_GNU_SOURCE \
	-I. -I"$util/dwarf-regs-arch" -I/source/tools/testing/selftests \
	/src/tools/lab/tests/csky_registers.c -o /out/check
