/* SPDX-License-Identifier: GPL-2.0 */
/*
 * For an architecture with one ABI, the generic system call numbers, no conditional
 * instructions, and FRAME_FP as its only frame register.
 */
#ifndef __ASM_GENERIC_FRAME_INSN_H
#define __ASM_GENERIC_FRAME_INSN_H

#define FRAME_KEPT		1
#define FRAME_KEPT_REGS		BIT(FRAME_FP)
#define FRAME_HAS_CONDITIONS	false

static __always_inline unsigned int frame_kept_reg(unsigned int index)
{
	return FRAME_FP;
}

static inline unsigned int frame_base_reg(unsigned long pc)
{
	return FRAME_FP;
}

static inline bool frame_condition_holds(unsigned int code, unsigned int condition)
{
	return true;
}

static inline enum frame_syscall frame_syscall_kind(s32 number)
{
	if (number == 93 || number == 94)
		return FRAME_SYSCALL_EXIT;
	return number == 139 ? FRAME_SYSCALL_RT_SIGRETURN : FRAME_SYSCALL_OTHER;
}

#endif /* __ASM_GENERIC_FRAME_INSN_H */
