// SPDX-License-Identifier: GPL-2.0
/* LoongArch's part in walks that read user code: its signal frame. */
#include <linux/perf/code_walk.h>

#include <asm/ptrace.h>
#include <asm/sigcontext.h>
#include <asm/ucontext.h>

bool code_walk_leave_signal(struct code_walk *walk, bool rt)
{
	const unsigned long context = walk->walk.sp + sizeof(siginfo_t) +
				      offsetof(struct ucontext, uc_mcontext);
	int err = 0;

	walk->walk.pc = code_walk_load(walk, context + offsetof(struct sigcontext, sc_pc), &err);
	for (unsigned int reg = 0; reg < FRAME_REGS; reg++) {
		walk->signal_regs[reg] = code_walk_load(walk, context + 8 * reg +
							offsetof(struct sigcontext, sc_regs), &err);
	}
	return !err;
}

bool code_walk_start(struct code_walk *walk, const struct pt_regs *regs)
{
	walk->walk.pc = regs->csr_era;
	walk->regs = regs->regs;
	return true;
}
