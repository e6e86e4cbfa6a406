// SPDX-License-Identifier: GPL-2.0
/* The parts of a stack walk that need the kernel: memory access and tracers. */
#include <linux/ftrace.h>
#include <linux/kprobes.h>
#include <linux/mm.h>
#include <linux/percpu.h>
#include <linux/perf/stack_walk.h>
#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/uaccess.h>
#include <linux/uprobes.h>

#include <asm/sections.h>

#include "internal.h"

/* Unless the architecture says otherwise, the task's memory can be read at any time. */
#ifndef STACK_WALK_GUARDS_USER
static bool stack_walk_mm_is_loaded(struct mm_struct *mm)
{
	return true;
}

static unsigned long stack_walk_open_user(void)
{
	return 0;
}

static void stack_walk_close_user(unsigned long access)
{
}
#endif

struct stack_walk_memory {
	struct rcu_head rcu;
	u64 content[];
};

/* The hints come first. */
static size_t memory_size __ro_after_init = STACK_HINTS * sizeof(struct stack_hint);
static DEFINE_PER_CPU(struct stack_walk_memory __rcu *, stack_walk_memory);
static DEFINE_PER_CPU(unsigned int, stack_walk_nesting);

/* Returns the offset of the part. */
size_t __init stack_walk_reserve(size_t bytes)
{
	const size_t offset = memory_size;

	memory_size += ALIGN(bytes, sizeof(u64));
	return offset;
}

/* This and the next are called under callchain_mutex. */
void stack_walk_free_memory(void)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		struct stack_walk_memory *memory =
			rcu_replace_pointer(per_cpu(stack_walk_memory, cpu), NULL, true);

		if (memory)
			kvfree_rcu(memory, rcu);
	}
}

int stack_walk_alloc_memory(void)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		struct stack_walk_memory *memory =
			kvzalloc_node(sizeof(*memory) + memory_size, GFP_KERNEL, cpu_to_node(cpu));

		if (!memory) {
			stack_walk_free_memory();
			return -ENOMEM;
		}
		rcu_assign_pointer(per_cpu(stack_walk_memory, cpu), memory);
	}
	return 0;
}

void stack_walk_begin_kernel(struct stack_walk *walk)
{
	struct stack_walk_memory *memory;

	preempt_disable_notrace();
	pagefault_disable();
	walk->budget = STACK_WALK_BUDGET;

	/* A walk that interrupts this one between the read and the write ends before it. */
	walk->nesting = __this_cpu_read(stack_walk_nesting);
	__this_cpu_write(stack_walk_nesting, walk->nesting + 1);
	barrier();

	memory = rcu_dereference_sched(*this_cpu_ptr(&stack_walk_memory));
	walk->memory = memory ? memory->content : NULL;
	walk->hints = walk->nesting ? NULL : walk->memory;
}

void stack_walk_end_kernel(struct stack_walk *walk)
{
	barrier();
	__this_cpu_write(stack_walk_nesting, walk->nesting);

	pagefault_enable();
	preempt_enable_notrace();
}

bool stack_walk_begin_user(struct stack_walk *walk)
{
	struct mm_struct *mm = current->mm;

	/* During exec the registers, the mm and the page tables change at different times. */
	if (!mm || (current->flags & PF_KTHREAD) || current->in_execve ||
	    !stack_walk_mm_is_loaded(mm))
		return false;

	walk->limit = TASK_SIZE;
	walk->text_start = mm->start_code;
	walk->text_end = mm->end_code;
	walk->mmap_start = mm->brk;

	stack_walk_begin_kernel(walk);
	walk->access = stack_walk_open_user();
	return true;
}

void stack_walk_end_user(struct stack_walk *walk)
{
	stack_walk_close_user(walk->access);
	stack_walk_end_kernel(walk);
}

/* Let a kernel walk read the code around @pc and nothing else. False if that is no code. */
bool stack_walk_confine_to_text(struct stack_walk *walk, unsigned long pc)
{
	struct module *mod __maybe_unused;

	if (is_kernel_text(pc)) {
		walk->low = (unsigned long)_stext;
		walk->limit = (unsigned long)_etext;
		return true;
	}

#ifdef CONFIG_MODULES
	mod = __module_text_address(pc);
	if (mod && within_module_mem_type(pc, mod, MOD_TEXT)) {
		walk->low = (unsigned long)mod->mem[MOD_TEXT].base;
		walk->limit = walk->low + mod->mem[MOD_TEXT].size;
		return true;
	}
#endif

	walk->low = pc & PAGE_MASK;
	walk->limit = kernel_text_address(pc) ? walk->low + PAGE_SIZE : 0;
	return walk->limit;
}

/*
 * The generic code replaces uretprobe trampolines in the finished chain, in
 * order, so the trampoline is what must be reported.
 */
unsigned long stack_walk_untrace_user(struct stack_walk *walk)
{
#ifdef CONFIG_UPROBES
	struct return_instance *last = walk->probe, *next;
	unsigned long trampoline = walk->pc;

	if (!current->utask || trampoline != uprobe_get_trampoline_vaddr())
		return 0;

	next = last ? last->next : current->utask->return_instances;
	if (next) {
		walk->probe = next;
		walk->pc = next->orig_ret_vaddr;
		return trampoline;
	}
#endif
	return 0;
}

/* The keys are what the architecture has the graph tracer and kretprobes file an address under. */
unsigned long stack_walk_untrace_kernel(struct stack_walk *walk, unsigned long graph_key,
					unsigned long probe_key)
{
	unsigned long pc = walk->pc;

	walk->pc = ftrace_graph_ret_addr(current, &walk->graph_index, pc,
					 (unsigned long *)graph_key);

	/* An entry that the tracer is still writing can have the key of an older one. */
	if (walk->pc != pc && walk->pc == walk->being_traced)
		walk->pc = ftrace_graph_ret_addr(current, &walk->graph_index, pc,
						 (unsigned long *)graph_key);
	if (is_kretprobe_trampoline(walk->pc)) {
		struct llist_node *node = walk->probe;

		walk->pc = kretprobe_find_ret_addr(current, (void *)probe_key, &node);
		walk->probe = node;
	}
	return walk->pc == pc ? 0 : walk->pc;
}
