/* SPDX-License-Identifier: GPL-2.0 */
/* How the stack walker reads memory on C-SKY. */
#ifndef __ASM_CSKY_STACK_WALK_H
#define __ASM_CSKY_STACK_WALK_H

#include <linux/uaccess.h>

/*
 * One load serves user and kernel addresses. An address from @limit up fails. That sets
 * *@err, and success leaves it alone.
 */
static __always_inline u32 stack_walk_load(unsigned long addr, unsigned long limit, int *err)
{
	u32 word;

	if (likely(addr < limit)) {
		asm_goto_output("1:	ldw	%0, (%1, 0)\n"
				"	.pushsection __ex_table, \"a\"\n"
				"	.balign	4\n"
				"	.long	1b, %l[fault]\n"
				"	.popsection"
				: "=r" (word) : "r" (addr) : : fault);
		return word;
	}
fault:
	*err = -EFAULT;
	return 0;
}

#endif /* __ASM_CSKY_STACK_WALK_H */
