/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What an architecture provides for unwinding by frame rules: the mapping from pt_regs to
 * register numbers, and the layout of the frames that signals and exceptions leave on the
 * stack.
 */
#ifndef _LINUX_PERF_CODE_WALK_ARCH_H
#define _LINUX_PERF_CODE_WALK_ARCH_H

#include <linux/perf/frame_rule.h>
#include <linux/perf/stack_walk.h>

#include <asm/stack_walk.h>

/**
 * struct code_stack - a part of a stack that may be read
 * @start: its lowest address
 * @size: its size in bytes, or zero if there is no such stack
 * @at: the address to read it from: @start, or that of a copy if the walk uses one
 */
struct code_stack {
	unsigned long start;
	unsigned long size;
	unsigned long at;
};

/**
 * struct code_frame - the registers of the frame that a walk has reached
 * @walk: the PC and the stack pointer
 * @saved: the values of the registers of &frame_rule.saved. Zero stands for unknown
 * @extra_reg: the number of one more callee-saved register that the walk tracks, or zero
 * @extra: its value
 * @loaded_sp: while a rule is being applied, the value of its &frame_rule.base
 * @regs: all registers by their numbers, if the frame was interrupted
 * @mode: the &frame_pos.mode of all code in this walk
 * @interrupted_mode: further mode bits that apply only to the interrupted instruction
 * @pc_slot: the address that the PC has been loaded from, or zero
 * @stack: the stack that the last word has been read from
 * @stacks: the task and interrupt stacks, or copies of stacks. Unused for a live user stack
 * @failed_read: the address of a word that could not be read, or zero
 * @own_regs: storage for @regs, when they cannot be used in place
 */
struct code_frame {
	struct stack_walk walk;
	unsigned long saved[FRAME_NR_SAVED];
	unsigned int extra_reg;
	unsigned long extra;
	unsigned long loaded_sp;
	const unsigned long *regs;
	unsigned int mode;
	unsigned int interrupted_mode;
	unsigned long pc_slot;
	struct code_stack stack;
	struct code_stack stacks[2];
	unsigned long failed_read;
	unsigned long own_regs[FRAME_REGS];
};

/* Read @size bytes, which is four or the size of a long. A failure sets *@err. */
static __always_inline unsigned long code_load(unsigned long addr, unsigned int size,
					       unsigned long limit, int *err)
{
	return size == sizeof(u32) ? stack_walk_load(addr, limit, err) :
				     stack_walk_load_long(addr, limit, err);
}

/*
 * Read a saved register from the stack. A failure gives zero and sets @failed_read. The
 * walker then makes that word readable if it can, and tries the whole step again.
 */
static inline unsigned long code_read_stack(struct code_frame *frame, unsigned long addr)
{
	const unsigned int size = frame_word_size(frame->mode);
	const unsigned long offset = addr - frame->stack.start;
	unsigned long value = 0;
	int err = -EFAULT;

	if (offset < frame->stack.size && IS_ALIGNED(addr, size) && !frame->failed_read) {
		err = 0;
		value = code_load(frame->stack.at + offset, size,
				  frame->stack.at + frame->stack.size, &err);
	}
	if (err && !frame->failed_read)
		frame->failed_read = addr ?: 1;
	return value;
}

/*
 * Return the address of the pt_regs that entry code has saved. They are normally at sp. If sp
 * is @from_top bytes below the end of the interrupt stack, the entry code has switched stacks,
 * and the word at sp points to them.
 */
static inline unsigned long code_exception_regs(struct code_frame *frame, unsigned long from_top)
{
	const struct code_stack *irq = &frame->stacks[1];
	const unsigned long sp = frame->walk.sp;

	if (!irq->size || sp != irq->start + irq->size - from_top)
		return sp;
	return READ_ONCE_NOCHECK(*(unsigned long *)(irq->at + sp - irq->start));
}

/* Move the walk to an interrupted frame. @regs is not copied, so it must stay valid. */
static inline void code_enter_interrupted(struct code_frame *frame, unsigned long pc,
					  const unsigned long *regs)
{
	frame->walk.pc = pc;
	frame->walk.sp = regs[FRAME_SP];
	frame->walk.interrupted = true;
	frame->regs = regs;
	frame->extra_reg = 0;
	for (unsigned int i = 0; i < FRAME_NR_SAVED; i++)
		frame->saved[i] = regs[frame_saved_reg(i)];
}

/*
 * Initialize the frame and its mode from the sampled registers.
 *
 * arch_code_walk_start_user() returns false if the task's code cannot be unwound.
 *
 * arch_code_walk_start_kernel() also sets &code_frame.stacks[1] if the CPU has an interrupt
 * stack. It returns false if it has started the walk one frame early, in the function that
 * returns to the sampled PC.
 */
bool arch_code_walk_start_user(struct code_frame *frame, struct pt_regs *regs);
bool arch_code_walk_start_kernel(struct code_frame *frame, struct pt_regs *regs);

/*
 * Move to the frame that a signal or an exception has interrupted. If there is no such frame,
 * or if a read fails, these return false and change none of the frame's registers, except that
 * they may overwrite &code_frame.own_regs.
 */
bool arch_code_walk_leave_signal(struct code_frame *frame, bool rt);
bool arch_code_walk_leave_exception(struct code_frame *frame);

/*
 * Return the frame type of kernel code that must not be analyzed, or %FRAME_TYPE_UNKNOWN for
 * ordinary code. The graph tracer's trampoline is %FRAME_TYPE_INVALID.
 */
enum frame_type arch_code_walk_kernel_type(unsigned long pc, bool interrupted);

/*
 * Return the key under which the graph tracer has saved the frame's real return address, which
 * is the retp argument of ftrace_graph_ret_addr(). If the frame is that of the tracer's own
 * trampoline, pop it first. An architecture can have up to two candidates for the key. @try
 * selects one, and the result is zero when none is left.
 */
unsigned long arch_code_walk_graph_key(struct code_frame *frame, unsigned int try);

/*
 * Fill in @regs as perf_fetch_caller_regs() would at the frame's return address, so that
 * perf_callchain_kernel() can continue from there. Return false if the architecture's unwinder
 * would not report reliable callers.
 */
bool arch_code_walk_caller_regs(const struct code_frame *frame, struct pt_regs *regs);

/*
 * *@word has been read from kernel text at @addr. Put back into it whatever kprobes have replaced.
 * This is called with preemption disabled. An architecture needs its own version only if
 * &kprobe.opcode does not hold the bytes as they were in memory.
 */
void arch_code_walk_undo_kprobes(unsigned long addr, u32 *word);

#endif /* _LINUX_PERF_CODE_WALK_ARCH_H */
