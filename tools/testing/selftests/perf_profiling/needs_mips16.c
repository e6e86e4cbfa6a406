// SPDX-License-Identifier: GPL-2.0
/* Linked into a test that is built as MIPS16e, to skip it before it runs on a CPU without. */
#include <string.h>

#include "../kselftest.h"

static void __attribute__((constructor(101))) skip_without_mips16(void)
{
	FILE *cpuinfo = fopen("/proc/cpuinfo", "r");
	char line[256];

	while (cpuinfo && fgets(line, sizeof(line), cpuinfo)) {
		if (!strncmp(line, "ASEs implemented", 16) && strstr(line, "mips16"))
			return;
	}

	ksft_print_header();
	ksft_set_plan(1);
	ksft_exit_skip("this build needs a CPU with MIPS16e\n");
}
