// SPDX-License-Identifier: GPL-2.0
/* ARM's part in walks that read user code: the state of a Thumb CPU, and signal frames. */
#include <linux/perf/code_walk.h>

#include <asm/ptrace.h>
#include <asm/ucontext.h>

/* The CPSR has the state of an IT block in two pieces. */
static unsigned int state_of(unsigned long cpsr)
{
	const unsigned int it = (cpsr >> 8 & 0xfc) | (cpsr >> 25 & 3);

	return (cpsr & ARM_CODE_FLAGS) | (cpsr & PSR_T_BIT && it & 15 ? it : 0);
}

bool code_walk_leave_signal(struct code_walk *walk, bool rt)
{
	const unsigned long context = walk->walk.sp + (rt ? sizeof(siginfo_t) : 0) +
				      offsetof(struct ucontext, uc_mcontext.arm_r0);
	unsigned long cpsr;
	int err = 0;

	for (unsigned int reg = 0; reg < FRAME_REGS; reg++)
		walk->signal_regs[reg] = code_walk_load(walk, context + 4 * reg, &err);
	cpsr = code_walk_load(walk, context + 4 * FRAME_REGS, &err);

	walk->walk.pc = walk->signal_regs[15] | (cpsr & PSR_T_BIT ? 1 : 0);
	walk->state = state_of(cpsr);
	return !err;
}

void code_walk_start(struct code_walk *walk, const struct pt_regs *regs)
{
	walk->walk.pc = regs->ARM_pc | (thumb_mode(regs) ? 1 : 0);
	walk->regs = regs->uregs;
	walk->state = state_of(regs->ARM_cpsr);
}
