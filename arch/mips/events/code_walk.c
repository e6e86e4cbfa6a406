// SPDX-License-Identifier: GPL-2.0
/* MIPS's part in walks that read user code: the three ABIs, and their signal frames. */
#include <linux/perf/code_walk.h>
#include <linux/sched.h>

#include <asm/cpu-features.h>
#include <asm/ptrace.h>

#include "insn.h"

/* A signal frame opens with room for four arguments and for code that is no longer there. */
#define SIGNAL_HEAD_BYTES	24
/* Where a ucontext has its sigcontext */
#define CONTEXT_32		24
#define CONTEXT_64		40
/* Where that has the PC and the registers, each in 8 bytes whatever the ABI */
#define O32_PC			8
#define O32_REGS		16
#define NEW_ABI_PC		576

static unsigned long saved(struct code_walk *walk, unsigned long addr, int *err)
{
	if (!(walk->code & MIPS_CODE_64) && IS_ENABLED(CONFIG_CPU_BIG_ENDIAN))
		addr += 4;
	return code_walk_load(walk, addr, err);
}

bool code_walk_leave_signal(struct code_walk *walk, bool rt)
{
	const bool is_o32 = !(walk->code & MIPS_CODE_64);
	unsigned long context = walk->walk.sp + SIGNAL_HEAD_BYTES;
	int err = 0;

	if (rt)
		context += sizeof(siginfo_t) +
			   (is_o32 || test_thread_flag(TIF_32BIT_ADDR) ? CONTEXT_32 : CONTEXT_64);

	walk->walk.pc = saved(walk, context + (is_o32 ? O32_PC : NEW_ABI_PC), &err);
	context += is_o32 ? O32_REGS : 0;
	for (unsigned int reg = 0; reg < FRAME_REGS; reg++)
		walk->signal_regs[reg] = saved(walk, context + 8 * reg, &err);
	return !err;
}

bool code_walk_start(struct code_walk *walk, const struct pt_regs *regs)
{
	walk->walk.pc = regs->cp0_epc;
	walk->regs = regs->regs;
	walk->code = MIPS_CODE_CPU | (cpu_has_mips16 ? MIPS_CODE_16 : 0);
	if (IS_ENABLED(CONFIG_64BIT) && !test_thread_flag(TIF_32BIT_REGS))
		walk->code |= MIPS_CODE_64;
	return true;
}
