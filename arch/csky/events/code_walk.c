// SPDX-License-Identifier: GPL-2.0
/* C-SKY's part in walks that read user code: the order of its registers, and its signal frame. */
#include <linux/perf/code_walk.h>

#include <asm/ptrace.h>
#include <asm/sigcontext.h>
#include <asm/ucontext.h>

#define SIGNAL_HEAD_BYTES	12

/* struct pt_regs has r0 to r13 in a row, and then r16 to r30. */
static void renumber(struct code_walk *walk, const struct pt_regs *regs)
{
	unsigned long *by_number = walk->signal_regs;

	walk->walk.pc = regs->pc;
	by_number[0] = regs->a0;
	by_number[1] = regs->a1;
	by_number[2] = regs->a2;
	by_number[3] = regs->a3;
	memcpy(&by_number[4], regs->regs, sizeof(regs->regs));
	by_number[CSKY_GPR_SP] = regs->usp;
	by_number[CSKY_GPR_LR] = regs->lr;
	memcpy(&by_number[16], regs->exregs, sizeof(regs->exregs));
	by_number[31] = regs->tls;
}

bool code_walk_leave_signal(struct code_walk *walk, bool rt)
{
	const unsigned long context = walk->walk.sp + SIGNAL_HEAD_BYTES + sizeof(siginfo_t) +
				      offsetof(struct ucontext, uc_mcontext.sc_pt_regs);
	struct pt_regs regs;
	int err = 0;

	for (unsigned int word = 0; word < sizeof(regs) / 4; word++)
		((unsigned long *)&regs)[word] = code_walk_load(walk, context + 4 * word, &err);
	renumber(walk, &regs);
	return !err;
}

bool code_walk_start(struct code_walk *walk, const struct pt_regs *regs)
{
	renumber(walk, regs);
	walk->regs = walk->signal_regs;
	return true;
}
