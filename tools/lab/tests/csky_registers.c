// SPDX-License-Identifier: GPL-2.0
/* perf's DWARF number for each C-SKY register, judged by the names that DWARF numbers have. */
#include "kselftest.h"

#include "dwarf-regs-csky.c"

static const char *name_of(int perf_register)
{
	static const char *const first[] = {
		"%tls", "%lr", "%pc", "%sr", "%sp", "%orig_a0", "%a0", "%a1", "%a2", "%a3",
	};
	static char name[32];

	if (perf_register < PERF_REG_CSKY_REGS0)
		return first[perf_register];
	if (perf_register < PERF_REG_CSKY_EXREGS0)
		sprintf(name, "%%regs%d", perf_register - PERF_REG_CSKY_REGS0);
	else
		sprintf(name, "%%exregs%d", perf_register - PERF_REG_CSKY_EXREGS0);
	return name;
}

static void check_abi(const char *abi, unsigned int flags)
{
	int wrong = 0;

	for (int reg = -1; reg <= PERF_REG_CSKY_MAX; reg++) {
		int number = __get_dwarf_regnum_for_perf_regnum_csky(reg, flags);
		int expected = -ENOENT;

		/* perf gives no number to hi and to those after it. */
		if (reg >= 0 && reg < PERF_REG_CSKY_HI)
			expected = __get_csky_regnum(name_of(reg), flags);
		if (number != expected) {
			ksft_print_msg("register %d is %d, not %d\n", reg, number, expected);
			wrong++;
		}
	}
	ksft_test_result(!wrong, "%s\n", abi);
}

int main(void)
{
	ksft_print_header();
	ksft_set_plan(2);
	check_abi("ABIv1", EF_CSKY_ABIV1);
	check_abi("ABIv2", EF_CSKY_ABIV2);
	ksft_finished();
}
