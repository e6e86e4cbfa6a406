// SPDX-License-Identifier: GPL-2.0
#include <linux/perf_event.h>

#include "frame_pointer.h"

static void follow_records(struct perf_callchain_entry_ctx *entry, struct pt_regs *regs)
{
	struct csky_user_walk user = {
		.walk = {
			.pc = regs->pc,
			.sp = regs->usp,
			.fp = frame_pointer(regs),
			.lr = regs->lr,
			.interrupted = true,
		},
	};

	if (!stack_walk_begin_user(&user.walk))
		return;

	frame_give_workspace(&user.walk);
	csky_walk_frame_pointers(&user, entry);
	stack_walk_end_user(&user.walk);
}

void perf_callchain_user(struct perf_callchain_entry_ctx *entry, struct pt_regs *regs)
{
	if (!perf_callchain_store(entry, regs->pc))
		follow_records(entry, regs);
}
