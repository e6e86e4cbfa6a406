// SPDX-License-Identifier: GPL-2.0
/* Where an architecture hands over a user call chain: the switch, the memory and the counters. */
#include <linux/init.h>
#include <linux/kobject.h>
#include <linux/percpu.h>
#include <linux/sched.h>
#include <linux/sysctl.h>
#include <linux/sysfs.h>

#include "internal.h"

struct code_walk_memory {
	struct code_cache cache;
	struct text_regions regions;
};

static size_t memory_offset __ro_after_init;
static int code_walk_is_on __read_mostly = 1;
static DEFINE_PER_CPU(unsigned long [CODE_WALK_STATS], code_walk_stats);

static struct code_walk_memory *memory_of(const struct stack_walk *walk)
{
	return walk->memory && !walk->nesting ? walk->memory + memory_offset : NULL;
}

struct text_regions *code_walk_regions(const struct stack_walk *walk)
{
	return memory_of(walk) ? &memory_of(walk)->regions : NULL;
}

bool code_walk_user(struct perf_callchain_entry_ctx *entry, const struct pt_regs *regs)
{
	struct user_walk user = { .code.walk.read_hidden = user_text_read_hidden };
	struct stack_walk *walk = &user.code.walk;
	unsigned long signal_regs[FRAME_REGS] __uninitialized;
	const u32 before = entry->nr;

	if (!READ_ONCE(code_walk_is_on))
		return false;
	if (!stack_walk_begin_user(walk))
		return true;

	frame_give_workspace(walk);
	user.regions = code_walk_regions(walk);
	user.code.cache = user.regions ? &memory_of(walk)->cache : NULL;
	user.code.text_id = atomic64_read(&current->mm->perf_text_id);
	user.code.first_sp = current->mm->start_stack;
	user.code.stack_limit = walk->limit;
	user.code.signal_regs = signal_regs;
	user.code.end = CODE_WALK_BAD_FRAME;

	if (code_walk_start(&user.code, regs))
		code_walk_callers(&user.code, entry);
	user_text_release(&user);
	if (user.searching_since)
		user_walk_charge_time(&user);

	this_cpu_inc(code_walk_stats[user.code.end]);
	this_cpu_add(code_walk_stats[CODE_WALK_FRAMES], entry->nr - before + 1);
	this_cpu_add(code_walk_stats[CODE_WALK_SEARCHES], user.code.searches);
	stack_walk_end_user(walk);
	return true;
}

static ssize_t stat_show(struct kobject *kobj, struct kobj_attribute *attr, char *buf);

#define STAT(name)	__ATTR(name, 0400, stat_show, NULL)

static struct kobj_attribute stat_attributes[CODE_WALK_STATS] = {
	[CODE_WALK_ROOT]		= STAT(ended_at_root),
	[CODE_WALK_DEPTH]		= STAT(ended_at_max_stack),
	[CODE_WALK_BUDGET]		= STAT(ended_over_budget),
	[CODE_WALK_UNREADABLE]		= STAT(ended_unreadable),
	[CODE_WALK_UNKNOWN_CODE]	= STAT(ended_in_unknown_code),
	[CODE_WALK_BAD_FRAME]		= STAT(ended_at_bad_frame),
	[CODE_WALK_FRAMES]		= STAT(frames),
	[CODE_WALK_SEARCHES]		= STAT(searches),
};

static ssize_t stat_show(struct kobject *kobj, struct kobj_attribute *attr, char *buf)
{
	unsigned long sum = 0;
	int cpu;

	for_each_possible_cpu(cpu)
		sum += per_cpu(code_walk_stats, cpu)[attr - stat_attributes];
	return sysfs_emit(buf, "%lu\n", sum);
}

static const struct ctl_table code_walk_sysctls[] = {
	{
		.procname	= "perf_event_code_walk",
		.data		= &code_walk_is_on,
		.maxlen		= sizeof(code_walk_is_on),
		.mode		= 0644,
		.proc_handler	= proc_dointvec_minmax,
		.extra1		= SYSCTL_ZERO,
		.extra2		= SYSCTL_ONE,
	},
};

static int __init code_walk_reserve(void)
{
	memory_offset = stack_walk_reserve(sizeof(struct code_walk_memory));
	return 0;
}
early_initcall(code_walk_reserve);

static int __init code_walk_publish(void)
{
	static struct attribute *attributes[CODE_WALK_STATS + 1];
	static const struct attribute_group group = {
		.name = "perf_code_walk",
		.attrs = attributes,
	};

	for (unsigned int stat = 0; stat < CODE_WALK_STATS; stat++)
		attributes[stat] = &stat_attributes[stat].attr;

	/* Linux 6.12 does not declare the table const, but does not write to it. */
	register_sysctl_sz("kernel", (void *)code_walk_sysctls, ARRAY_SIZE(code_walk_sysctls));
	return sysfs_create_group(kernel_kobj, &group);
}
device_initcall(code_walk_publish);
