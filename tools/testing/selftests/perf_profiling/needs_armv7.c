// SPDX-License-Identifier: GPL-2.0
/* Linked into a test that is built for ARMv7, to skip it before it runs on an older CPU. */
#include <sys/auxv.h>

#include "../kselftest.h"

static void __attribute__((constructor(101))) skip_before_armv7(void)
{
	/* The platform is a string such as "v6l". */
	const char *platform = (const char *)getauxval(AT_PLATFORM);

	if (!platform || platform[1] >= '7')
		return;

	ksft_print_header();
	ksft_set_plan(1);
	ksft_exit_skip("this build needs an ARMv7 CPU\n");
}
