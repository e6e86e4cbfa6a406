// SPDX-License-Identifier: GPL-2.0
/* The parts of a stack walk that need the kernel: memory access and tracers. */
#include <linux/ftrace.h>
#include <linux/kprobes.h>
#include <linux/mm.h>
#include <linux/percpu.h>
#include <linux/perf/stack_walk.h>
#include <linux/sched.h>
#include <linux/uaccess.h>
#include <linux/uprobes.h>

#include <asm/sections.h>

struct stack_hint_table {
	bool in_use;
	struct stack_hint hints[STACK_HINTS];
};

static DEFINE_PER_CPU(struct stack_hint_table, stack_hint_table);

void stack_walk_begin_kernel(struct stack_walk *walk)
{
	struct stack_hint_table *table;

	preempt_disable_notrace();
	pagefault_disable();
	walk->budget = STACK_WALK_BUDGET;

	/* A walk that interrupts this one between the test and the set ends before it. */
	table = this_cpu_ptr(&stack_hint_table);
	if (!READ_ONCE(table->in_use)) {
		WRITE_ONCE(table->in_use, true);
		barrier();
		walk->hints = table->hints;
	}
}

void stack_walk_end_kernel(struct stack_walk *walk)
{
	barrier();
	if (walk->hints)
		__this_cpu_write(stack_hint_table.in_use, false);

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
	if (is_kretprobe_trampoline(walk->pc)) {
		struct llist_node *node = walk->probe;

		walk->pc = kretprobe_find_ret_addr(current, (void *)probe_key, &node);
		walk->probe = node;
	}
	return walk->pc == pc ? 0 : walk->pc;
}
