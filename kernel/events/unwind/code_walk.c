// SPDX-License-Identifier: GPL-2.0
/* The entry points from perf, the sysctl, and the lifetime of the rule cache and the slots. */
#include <linux/cleanup.h>
#include <linux/init.h>
#include <linux/mutex.h>
#include <linux/percpu.h>
#include <linux/perf/code_walk.h>
#include <linux/sysctl.h>
#include <linux/uaccess.h>
#include <linux/workqueue.h>

#include "deferred.h"
#include "kernel.h"
#include "record.h"
#include "stats.h"
#include "user.h"

/*
 * The memory stays for this long after the last event. A program that opens and closes
 * events in a loop then neither allocates it anew each time, nor loses the rules.
 */
#define KEEP_MEMORY	HZ

/* The innermost sample that is being prepared on this CPU */
static DEFINE_PER_CPU(struct code_walk_sample *, current_sample);

static DEFINE_MUTEX(memory_mutex);
static unsigned int nr_users;

static void free_memory(struct work_struct *work);
static DECLARE_DELAYED_WORK(free_work, free_memory);

static void free_memory(struct work_struct *work)
{
	guard(mutex)(&memory_mutex);
	if (nr_users)
		return;

	if (deferred_stop())
		code_ranges_stop();
	else
		schedule_delayed_work(&free_work, KEEP_MEMORY);
}

/*
 * Take a reference on the rule cache and the slots, and allocate them if needed. If that fails,
 * the event still works, and gets its call chains from the architecture's own code.
 */
void code_walk_get(void)
{
	guard(mutex)(&memory_mutex);
	nr_users++;
	if (deferred_start())
		code_ranges_start();
}

void code_walk_put(void)
{
	guard(mutex)(&memory_mutex);
	nr_users--;
	schedule_delayed_work(&free_work, KEEP_MEMORY);
}

void __code_walk_begin_sample(struct code_walk_sample *sample, struct perf_event *event)
{
	/*
	 * BPF can output a sample with preemption enabled. Its call chain has already been
	 * collected by then, so there is nothing to defer.
	 */
	if (preemptible())
		return;

	sample->event = event;
	sample->deferred = NULL;
	sample->context = interrupt_context_level();
	sample->outer = __this_cpu_read(current_sample);
	barrier();
	__this_cpu_write(current_sample, sample);
}

bool __code_walk_end_sample(struct code_walk_sample *sample, struct perf_event_header *header,
			    struct perf_sample_data *data)
{
	__this_cpu_write(current_sample, sample->outer);
	return sample->deferred && deferred_submit(sample->deferred, sample->event, header, data);
}

/*
 * Is the current sample one of the last of an event that ends with its task? The task is past
 * code_walk_flush_task(), and perf stops reading once it has gone, so a late record would be
 * missed. A CPU's event outlives the task, and is flushed when it is disabled.
 */
static bool event_is_ending(void)
{
	const struct code_walk_sample *sample = this_cpu_read(current_sample);

	return sample && (sample->event->attach_state & PERF_ATTACH_TASK) &&
	       (current->flags & PF_EXITING) && current->perf_code_walk.is_closed;
}

/* Return the sample that the current walk is for, or NULL if that sample cannot be deferred. */
static struct code_walk_sample *waiting_sample(void)
{
	struct code_walk_sample *sample = this_cpu_read(current_sample);

	if (!sample || sample->context != interrupt_context_level())
		return NULL;
	return sample->deferred || record_can_wait(sample->event) ? sample : NULL;
}

/* Return a slot, or NULL if none is free. The kernel and user walks of a sample share one. */
static struct deferred_sample *slot_for(struct code_walk_sample *sample)
{
	/* The sample must not wait then, and the event has no later samples to learn rules for. */
	if (event_is_ending())
		return NULL;
	if (!sample)
		return deferred_take_slot();
	if (!sample->deferred)
		sample->deferred = deferred_take_slot();
	return sample->deferred;
}

/*
 * Continue the chain with the architecture's unwinder. That stores the PC of @regs itself, so
 * drop the last entry first if it is that PC (@has_pc).
 */
static void go_on_by_arch(struct perf_callchain_entry_ctx *entry, struct pt_regs *regs,
			  bool has_pc)
{
	entry->nr -= has_pc;
	entry->entry->nr -= has_pc;
	perf_callchain_kernel(entry, regs);
}

/*
 * BPF programs expect a whole kernel chain from the first sample on, and cannot wait for a
 * rule. So continue with the architecture's own unwinder from where the cached rules end.
 */
static noinline void fall_back(const struct code_walk *walk, struct perf_callchain_entry_ctx *entry)
{
	struct pt_regs regs = {};

	if (walk->frame.walk.interrupted || !arch_code_walk_caller_regs(&walk->frame, &regs))
		return;

	go_on_by_arch(entry, &regs, walk->is_stored);
}

/*
 * Hand a stopped kernel walk over to task context. If the sample cannot wait for it, the walk
 * only fills the cache for later samples, and this chain is finished by fall_back().
 */
static noinline void defer_kernel(const struct code_walk *walk,
				  struct perf_callchain_entry_ctx *entry)
{
	struct code_walk_sample *sample = waiting_sample();
	struct deferred_sample *slot = slot_for(sample);

	if (slot) {
		deferred_add_kernel(slot, walk, entry);
		if (sample)
			return;
		deferred_submit(slot, NULL, NULL, NULL);
	}
	fall_back(walk, entry);
}

/*
 * A few instructions have no rule, because no return can be reached from them. Return true if
 * the sample has hit one and the kernel has unwind tables, which still know the callers.
 */
static bool tables_know_better(const struct code_walk *walk, struct pt_regs *regs)
{
	return (IS_ENABLED(CONFIG_UNWINDER_ORC) || IS_ENABLED(CONFIG_ARM_UNWIND)) &&
	       walk->stop == STOP_UNKNOWN_CODE && walk->frame.walk.interrupted &&
	       (walk->frame.walk.pc & ~1UL) == instruction_pointer(regs);
}

bool __code_walk_kernel(struct perf_callchain_entry_ctx *entry, struct pt_regs *regs)
{
	struct code_walk walk __uninitialized;
	unsigned long access;

	if (!IS_ENABLED(CONFIG_PERF_CODE_WALK_KERNEL) || !rcu_access_pointer(code_walk_cache))
		return false;

	guard(preempt_notrace)();
	/*
	 * Kernel walks need this too: on ARM, stack_walk_load() turns a load from beyond the
	 * stack into one from NULL, which is a user address.
	 */
	access = stack_walk_begin_user();
	if (!kernel_walk_begin(&walk, regs) || !perf_callchain_store(entry, walk.frame.walk.pc)) {
		code_walk_run(&walk, entry);
		if (unlikely(code_walk_needs_task(&walk)))
			defer_kernel(&walk, entry);
		else if (unlikely(tables_know_better(&walk, regs)))
			go_on_by_arch(entry, regs, true);
	}
	stack_walk_end_user(access);
	return true;
}

/*
 * Hand a stopped user walk over to task context. Return false if no slot is free, in which case
 * the caller has to count the chain in the statistics.
 */
static noinline bool defer_user(const struct code_walk *walk,
				struct perf_callchain_entry_ctx *entry, unsigned int frames,
				struct pt_regs *regs)
{
	struct code_walk_sample *sample = waiting_sample();
	struct deferred_sample *slot = slot_for(sample);

	if (!slot)
		return false;

	deferred_add_user(slot, walk, entry, frames, user_stack_pointer(regs));
	if (!sample)
		deferred_submit(slot, NULL, NULL, NULL);
	return true;
}

bool __code_walk_user(struct perf_callchain_entry_ctx *entry, struct pt_regs *regs)
{
	struct code_walk walk __uninitialized;
	const unsigned int before = entry->nr;

	if (!user_walk_is_on() || perf_guest_state())
		return false;

	guard(preempt_notrace)();
	if (user_walk(&walk, entry, regs) &&
	    (!code_walk_needs_task(&walk) || !defer_user(&walk, entry, entry->nr - before, regs)))
		code_walk_count_chain(&walk, entry->nr - before);
	return true;
}

static const struct ctl_table code_walk_sysctls[] = {
	{
		.procname	= "perf_event_code_walk",
		.data		= &user_walk_enabled,
		.maxlen		= sizeof(user_walk_enabled),
		.mode		= 0644,
		.proc_handler	= proc_dointvec_minmax,
		.extra1		= SYSCTL_ZERO,
		.extra2		= SYSCTL_ONE,
	},
};

static int __init code_walk_sysctl_init(void)
{
	register_sysctl_sz("kernel", code_walk_sysctls, ARRAY_SIZE(code_walk_sysctls));
	return 0;
}
device_initcall(code_walk_sysctl_init);
