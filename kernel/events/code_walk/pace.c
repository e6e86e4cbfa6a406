// SPDX-License-Identifier: GPL-2.0
/*
 * perf's throttle allows an event at least one sample in each tick, and on a slow CPU the
 * searches of one sample can take longer than that. So they get a share of the time.
 */
#include <linux/percpu.h>
#include <linux/timekeeping.h>

#include "internal.h"

/* Searches run up a debt of this many eighths of their time, which time pays off. */
#define EIGHTHS		9
#define MOST_DEBT_US	10000

struct pace {
	unsigned long debt;
	unsigned long paid_at;
};

static DEFINE_PER_CPU(struct pace, code_walk_pace);

/* Near enough to microseconds. The scheduler's clock can stand still in an interrupt. */
static unsigned long now_us(void)
{
	return ktime_get_mono_fast_ns() >> 10;
}

/* Before each search. */
void user_walk_ask_for_time(struct user_walk *user)
{
	struct pace *pace = this_cpu_ptr(&code_walk_pace);

	if (user->searching_since)
		return;

	user->searching_since = now_us();
	pace->debt -= min(pace->debt, user->searching_since - pace->paid_at);
	pace->paid_at = user->searching_since;
	if (pace->debt > MOST_DEBT_US)
		user->code.walk.budget = 0;
}

/* After a walk that has asked. */
void user_walk_charge_time(const struct user_walk *user)
{
	this_cpu_add(code_walk_pace.debt, (now_us() - user->searching_since) * EIGHTHS / 8);
}
