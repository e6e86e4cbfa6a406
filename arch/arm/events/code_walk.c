// SPDX-License-Identifier: GPL-2.0
/* ARM's part in walks that read user code: the state of a Thumb CPU, and signal frames. */
#include <linux/perf/code_walk.h>

#include <asm/irq_regs.h>
#include <asm/ptrace.h>
#include <asm/ucontext.h>

#define THUMB_VFP_MASK		0xfc000e00
#define THUMB_VFP		0xec000a00
#define VFP_MOVES_SP_MASK	0x0e2f0e00
#define VFP_MOVES_SP		0x0c2d0a00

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

static u32 insn_at(struct stack_walk *walk, unsigned long pc)
{
	u32 first, second;

	if (!(pc & 1))
		return frame_read_word(walk, pc, &first) ? __mem_to_opcode_arm(first) : 0;
	if (!frame_read_half(walk, pc, &first) || !frame_read_half(walk, pc + 2, &second))
		return 0;
	return (u32)__mem_to_opcode_thumb16(first) << 16 | __mem_to_opcode_thumb16(second);
}

/*
 * The first VFP instruction after a context switch traps. Until the kernel runs it again,
 * the PC is halfway through it or past it, although a vpush or vpop has yet to move sp.
 */
static bool may_have_trapped(struct stack_walk *walk)
{
	return IS_ENABLED(CONFIG_VFP) &&
	       ((insn_at(walk, walk->pc - 4) & VFP_MOVES_SP_MASK) == VFP_MOVES_SP ||
		((walk->pc & 1) && (insn_at(walk, walk->pc - 2) & THUMB_VFP_MASK) == THUMB_VFP));
}

bool code_walk_start(struct code_walk *walk, const struct pt_regs *regs)
{
	walk->walk.pc = regs->ARM_pc | (thumb_mode(regs) ? 1 : 0);
	walk->regs = regs->uregs;
	walk->state = state_of(regs->ARM_cpsr);
	return regs == get_irq_regs() || !may_have_trapped(&walk->walk);
}
