// SPDX-License-Identifier: GPL-2.0
/* LoongArch's part in walks by frame rules. */
#include <linux/perf/code_walk_arch.h>

#include <asm/irq.h>
#include <asm/ptrace.h>
#include <asm/sigcontext.h>
#include <asm/stack_walk.h>
#include <asm/ucontext.h>
#include <asm/unwind.h>

static_assert(IRQ_STACK_SIZE == THREAD_SIZE);

/* Move to the frame whose registers and PC are saved at these addresses. */
static bool enter_saved(struct code_frame *frame, unsigned long regs, unsigned long pc_addr)
{
	const unsigned long pc = code_read_stack(frame, pc_addr);

	for (unsigned int reg = 0; reg < FRAME_REGS; reg++)
		frame->own_regs[reg] = code_read_stack(frame, regs + reg * sizeof(long));
	if (frame->failed_read)
		return false;

	code_enter_interrupted(frame, pc, frame->own_regs);
	return true;
}

bool arch_code_walk_start_user(struct code_frame *frame, struct pt_regs *regs)
{
	code_enter_interrupted(frame, regs->csr_era, regs->regs);
	return true;
}

bool arch_code_walk_leave_signal(struct code_frame *frame, bool rt)
{
	const unsigned long context = frame->walk.sp + sizeof(siginfo_t) +
				      offsetof(struct ucontext, uc_mcontext);

	return enter_saved(frame, context + offsetof(struct sigcontext, sc_regs),
			   context + offsetof(struct sigcontext, sc_pc));
}

bool arch_code_walk_start_kernel(struct code_frame *frame, struct pt_regs *regs)
{
	const unsigned long stack = raw_cpu_read(irq_stack);

	frame->stacks[1] = (struct code_stack){ stack, THREAD_SIZE, stack };
	code_enter_interrupted(frame, regs->csr_era, regs->regs);
	/* perf_fetch_caller_regs() sets era equal to ra. The PC is then a return address. */
	frame->walk.interrupted = regs->csr_era != regs->regs[LA_GPR_RA];
	return true;
}

/*
 * Entry code saves pt_regs on the stack. The saved sp points just above them, which identifies
 * them.
 */
bool arch_code_walk_leave_exception(struct code_frame *frame)
{
	const unsigned long regs = code_exception_regs(frame, THREAD_SIZE - IRQ_STACK_START);

	return code_read_stack(frame, regs + offsetof(struct pt_regs, regs[LA_GPR_SP])) ==
	       regs + sizeof(struct pt_regs) &&
	       (code_read_stack(frame, regs + offsetof(struct pt_regs, csr_prmd)) & PLV_MASK) ==
	       PLV_KERN &&
	       enter_saved(frame, regs, regs + offsetof(struct pt_regs, csr_era));
}

enum frame_type arch_code_walk_kernel_type(unsigned long pc, bool interrupted)
{
	return stack_walk_in_graph_exit(pc, GRAPH_EXIT_BYTES) ? FRAME_TYPE_INVALID :
								FRAME_TYPE_UNKNOWN;
}

unsigned long arch_code_walk_graph_key(struct code_frame *frame, unsigned int try)
{
	stack_walk_rewind_graph_exit(&frame->walk, GRAPH_EXIT_BYTES, sizeof(struct pt_regs));
	return try ? 0 : frame->walk.sp - GRAPH_FAKE_OFFSET;
}

/* The guessing unwinder reports stale addresses, which is worse than a short chain. */
bool arch_code_walk_caller_regs(const struct code_frame *frame, struct pt_regs *regs)
{
	regs->csr_era = frame->walk.pc;
	regs->regs[LA_GPR_SP] = frame->walk.sp;
	regs->regs[LA_GPR_FP] = frame->saved[0];
	return !IS_ENABLED(CONFIG_UNWINDER_GUESS);
}
