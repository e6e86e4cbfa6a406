/* SPDX-License-Identifier: GPL-2.0 */
/* For architectures that walk the kernel's own stacks by frame rules. */
#ifndef _LINUX_PERF_FRAME_KERNEL_H
#define _LINUX_PERF_FRAME_KERNEL_H

#include <linux/ftrace.h>
#include <linux/perf/frame_rule.h>
#include <linux/sched/task_stack.h>

/* kernel_text.c */
void frame_begin_kernel_walk(struct stack_walk *walk, unsigned long irq_stack);
void frame_find_kernel_rule(struct stack_walk *walk, unsigned int code, struct frame_rule *rule);
bool frame_has_kernel_rule(const struct stack_walk *walk);
void frame_store_known_kernel(struct stack_walk *walk, struct perf_callchain_entry_ctx *entry);

/* Do @size bytes from @addr lie on one of this context's stacks? */
static __always_inline bool frame_on_stack(const struct stack_walk *walk, unsigned long addr,
					   unsigned long size)
{
	return IS_ALIGNED(addr, sizeof(long)) &&
	       (addr - (unsigned long)task_stack_page(current) <= THREAD_SIZE - size ||
		(walk->irq_stack && addr - walk->irq_stack <= THREAD_SIZE - size));
}

static inline unsigned long frame_read_stack(const struct stack_walk *walk, unsigned long addr)
{
	if (!frame_on_stack(walk, addr, sizeof(long)))
		return 0;
	return READ_ONCE_NOCHECK(*(unsigned long *)addr);
}

static inline bool frame_return_in_kernel(struct stack_walk *walk, const struct frame_rule *rule)
{
	frame_apply_rule(walk, rule, frame_read_stack);
	return frame_on_stack(walk, walk->sp, 0);
}

/* Is @pc within the first @bytes of the graph tracer's exit trampoline? */
static inline bool frame_in_graph_exit(unsigned long pc, unsigned long bytes)
{
#ifdef CONFIG_FUNCTION_GRAPH_TRACER
	return pc - (unsigned long)return_to_handler < bytes;
#else
	return false;
#endif
}

/* If that trampoline is making its call, go back to the return that entered it. */
static inline void frame_rewind_graph_exit(struct stack_walk *walk, unsigned long bytes)
{
#ifdef CONFIG_FUNCTION_GRAPH_TRACER
	if (frame_in_graph_exit(walk->pc - 1, bytes) && !walk->interrupted) {
		walk->sp += sizeof(struct pt_regs);
		walk->pc = (unsigned long)return_to_handler;
	}
#endif
}

#endif /* _LINUX_PERF_FRAME_KERNEL_H */
