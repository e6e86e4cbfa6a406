// SPDX-License-Identifier: GPL-2.0
#include <linux/perf_event.h>

#include <asm/ptrace.h>

#include "frame_pointer.h"

static void follow_records(struct perf_callchain_entry_ctx *entry, struct pt_regs *regs)
{
	bool thumb = thumb_mode(regs);
	struct arm_user_walk user = {
		.walk = {
			.pc = regs->ARM_pc | thumb,
			.sp = regs->ARM_sp,
			.fp = thumb ? regs->ARM_r7 : regs->ARM_fp,
			.lr = regs->ARM_lr,
			.interrupted = true,
		},
		.other_fp = thumb ? regs->ARM_fp : regs->ARM_r7,
		.ip = regs->ARM_ip,
	};

	if (!stack_walk_begin_user(&user.walk))
		return;

	arm_walk_frame_pointers(&user, entry);
	stack_walk_end_user(&user.walk);
}

void perf_callchain_user(struct perf_callchain_entry_ctx *entry, struct pt_regs *regs)
{
	if (!perf_callchain_store(entry, regs->ARM_pc))
		follow_records(entry, regs);
}
