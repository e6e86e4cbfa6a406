/* SPDX-License-Identifier: GPL-2.0 */
/* What perf's stack walker needs to know about LoongArch. */
#ifndef __ASM_LOONGARCH_STACK_WALK_H
#define __ASM_LOONGARCH_STACK_WALK_H

#include <linux/uaccess.h>

/* The length of return_to_handler in mcount.S and mcount_dyn.S, up to its return */
#define GRAPH_EXIT_BYTES	44

/*
 * One load serves user and kernel addresses. An address from @limit up fails. That sets
 * *@err, and success leaves it alone. __get_kernel_nofault() is the same load as
 * __get_user(), but it would log each failure.
 */
static __always_inline u32 stack_walk_load(unsigned long addr, unsigned long limit, int *err)
{
	u32 word = 0;

	if (unlikely(addr >= limit || __get_user(word, (u32 __user *)addr)))
		*err = -EFAULT;
	return word;
}

static __always_inline unsigned long stack_walk_load_long(unsigned long addr, unsigned long limit,
							  int *err)
{
	unsigned long value = 0;

	if (unlikely(addr >= limit || __get_user(value, (unsigned long __user *)addr)))
		*err = -EFAULT;
	return value;
}

/* The frame pointer is the caller's sp. A leaf saves it where other functions save ra. */
#define STACK_WALK_FRAME_LAYOUTS {				\
	{ .fp_offset = -8, .pc_offset = FRAME_PC_IN_LR },	\
	{ .fp_offset = -16, .pc_offset = -8 },			\
}

/* Is the instruction before @pc bl, or jirl with ra? *@err is set if it cannot be read. */
static __always_inline bool stack_walk_follows_call(unsigned long pc, unsigned long limit, int *err)
{
	const u32 insn = pc & 3 ? 0 : stack_walk_load(pc - 4, limit, err);

	return insn >> 26 == 0x15 || (insn & 0xfc00001f) == 0x4c000001;
}

#endif /* __ASM_LOONGARCH_STACK_WALK_H */
