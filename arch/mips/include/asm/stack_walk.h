/* SPDX-License-Identifier: GPL-2.0 */
/* What perf's stack walker needs to know about MIPS. */
#ifndef __ASM_MIPS_STACK_WALK_H
#define __ASM_MIPS_STACK_WALK_H

#include <linux/uaccess.h>

/* The length of return_to_handler in mcount.S */
#define GRAPH_EXIT_BYTES	36

/*
 * One load serves user and kernel addresses, except that with EVA it does not see user
 * memory. An address from @limit up fails. That sets *@err, and success leaves it alone.
 */
static __always_inline u32 stack_walk_load(unsigned long addr, unsigned long limit, int *err)
{
	u32 word;

	if (likely(addr < limit)) {
		__get_kernel_nofault(&word, addr, u32, fault);
		return word;
	}
fault:
	*err = -EFAULT;
	return 0;
}

static __always_inline unsigned long stack_walk_load_long(unsigned long addr, unsigned long limit,
							  int *err)
{
	unsigned long value;

	if (likely(addr < limit)) {
		__get_kernel_nofault(&value, addr, unsigned long, fault);
		return value;
	}
fault:
	*err = -EFAULT;
	return 0;
}

#endif /* __ASM_MIPS_STACK_WALK_H */
