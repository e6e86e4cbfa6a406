// SPDX-License-Identifier: GPL-2.0
/* ARM's part in walks by frame rules. */
#include <linux/kprobes.h>
#include <linux/perf/code_walk_arch.h>

#include <asm/irq_regs.h>
#include <asm/opcodes.h>
#include <asm/ptrace.h>
#include <asm/sections.h>
#include <asm/ucontext.h>

#include "unwind.h"

#define KERNEL_THUMB_BIT	IS_ENABLED(CONFIG_THUMB2_KERNEL)
/* The entry code saves a few words more than struct pt_regs, and then aligns the stack. */
#define EXCEPTION_SLACK_BYTES	64

#define THUMB_VFP_MASK		0xfc00
#define THUMB_VFP		0xec00
#define VFP_COPROCESSOR_MASK	0x0e00
#define VFP_COPROCESSOR		0x0a00
#define VFP_MOVES_SP_MASK	0x0e2f0e00
#define VFP_MOVES_SP		0x0c2d0a00

/*
 * The first VFP instruction after a context switch traps. Until the kernel restarts it, the
 * saved PC is halfway through it or past it, although a vpush or vpop has yet to move sp. The
 * rule at that PC would be wrong, so return true if @pc could be such a place.
 */
static bool may_have_trapped(unsigned long pc)
{
	int err = 0;
	u32 before;

	if (!IS_ENABLED(CONFIG_VFP))
		return false;
	if (!(pc & 1))
		return (__mem_to_opcode_arm(stack_walk_load(pc - 4, TASK_SIZE, &err)) &
			VFP_MOVES_SP_MASK) == VFP_MOVES_SP;

	before = (u32)stack_walk_load_thumb(pc - 5, TASK_SIZE, &err) << 16 |
		 stack_walk_load_thumb(pc - 3, TASK_SIZE, &err);
	return (before & VFP_MOVES_SP_MASK) == VFP_MOVES_SP ||
	       ((before & THUMB_VFP_MASK) == THUMB_VFP &&
		(stack_walk_load_thumb(pc - 1, TASK_SIZE, &err) & VFP_COPROCESSOR_MASK) ==
		VFP_COPROCESSOR);
}

bool arch_code_walk_start_user(struct code_frame *frame, struct pt_regs *regs)
{
	arm_enter_frame(frame, regs->uregs, regs->ARM_cpsr);
	return regs == get_irq_regs() || !may_have_trapped(frame->walk.pc);
}

bool arch_code_walk_leave_signal(struct code_frame *frame, bool rt)
{
	return arm_leave_signal(frame, frame->walk.sp + (rt ? sizeof(siginfo_t) : 0) +
				       offsetof(struct ucontext, uc_mcontext.arm_r0));
}

bool arch_code_walk_start_kernel(struct code_frame *frame, struct pt_regs *regs)
{
	frame->mode = ARM_MODE_KERNEL;
	if (IS_ENABLED(CONFIG_IRQSTACKS)) {
		const unsigned long stack = (ulong)raw_cpu_read(irq_stack_ptr) - THREAD_SIZE;

		frame->stacks[1] = (struct code_stack){ stack, THREAD_SIZE, stack };
	}

	arm_enter_frame(frame, regs->uregs, regs->ARM_cpsr);
	frame->walk.pc |= KERNEL_THUMB_BIT;
	/*
	 * perf_fetch_caller_regs() sets pc equal to lr. The PC is then a return address, and
	 * only the kernel's own frame pointer is known.
	 */
	if (regs->ARM_pc == regs->ARM_lr) {
		frame->walk.interrupted = false;
		frame->saved[!KERNEL_THUMB_BIT] = 0;
	}
	return true;
}

/* Entry code saves pt_regs at sp. The saved sp points just above them, which identifies them. */
bool arch_code_walk_leave_exception(struct code_frame *frame)
{
	const unsigned long regs = frame->walk.sp;
	const unsigned long sp = code_read_stack(frame, regs + offsetof(struct pt_regs, ARM_sp));
	unsigned long cpsr;

	if (sp - regs - sizeof(struct pt_regs) > EXCEPTION_SLACK_BYTES)
		return false;

	cpsr = arm_read_regs(frame, regs);
	if (frame->failed_read || (cpsr & MODE_MASK) != SVC_MODE)
		return false;

	arm_enter_frame(frame, frame->own_regs, cpsr);
	return true;
}

/* The entry code sets lr by hand, and returns with instructions that the decoder does not know. */
enum frame_type arch_code_walk_kernel_type(unsigned long pc, bool interrupted)
{
	if (stack_walk_in_graph_exit(pc, GRAPH_EXIT_BYTES))
		return FRAME_TYPE_INVALID;
	return in_entry_text(pc) ? FRAME_TYPE_EXCEPTION : FRAME_TYPE_UNKNOWN;
}

unsigned long arch_code_walk_graph_key(struct code_frame *frame, unsigned int try)
{
	stack_walk_rewind_graph_exit(&frame->walk, GRAPH_EXIT_BYTES, GRAPH_EXIT_FRAME_BYTES);
	return try ? 0 : frame->walk.sp;
}

bool arch_code_walk_caller_regs(const struct code_frame *frame, struct pt_regs *regs)
{
	regs->ARM_pc = frame->walk.pc;
	regs->ARM_lr = frame->walk.pc;
	regs->ARM_sp = frame->walk.sp;
	frame_pointer(regs) = frame->saved[KERNEL_THUMB_BIT];
	return true;
}

/*
 * A kprobe in Thumb code is registered with bit 0 of its address set or clear. It replaces both
 * halves of a 32-bit instruction, of which the first can be in the previous word.
 */
static void undo_thumb_kprobes(unsigned long addr, u16 halves[2])
{
	for (int i = -1; i < 2; i++) {
		void *at = (void *)addr + 2 * i;
		const struct kprobe *probe = get_kprobe(at + 1) ?: get_kprobe(at);
		u32 insn;

		if (!probe)
			continue;

		insn = probe->opcode;
		if (__opcode_is_thumb32(insn)) {
			const u16 second = __opcode_thumb32_second(insn);

			if (i < 1)
				halves[i + 1] = __opcode_to_mem_thumb16(second);
			insn = __opcode_thumb32_first(insn);
		}
		if (i >= 0)
			halves[i] = __opcode_to_mem_thumb16(insn);
	}
}

void arch_code_walk_undo_kprobes(unsigned long addr, u32 *word)
{
	const struct kprobe *probe;

	if (IS_ENABLED(CONFIG_THUMB2_KERNEL)) {
		undo_thumb_kprobes(addr, (u16 *)word);
		return;
	}

	probe = get_kprobe((void *)addr);
	if (probe)
		*word = __opcode_to_mem_arm(probe->opcode);
}
