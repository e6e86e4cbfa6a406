/* SPDX-License-Identifier: GPL-2.0 */
/* How the stack walker reads memory on x86, where it walks only the kernel's stacks. */
#ifndef _ASM_X86_STACK_WALK_H
#define _ASM_X86_STACK_WALK_H

#include <linux/uaccess.h>

/* An address from @limit up fails. That sets *@err, and success leaves it alone. */
static __always_inline u32 stack_walk_load(unsigned long addr, unsigned long limit, int *err)
{
	u32 word = 0;

	if (addr >= limit || get_kernel_nofault(word, (u32 *)addr))
		*err = -EFAULT;
	return word;
}

#endif /* _ASM_X86_STACK_WALK_H */
