// SPDX-License-Identifier: GPL-2.0
#include <linux/perf/frame_rule.h>
#include <linux/perf_event.h>

#include <asm/ptrace.h>

#include "frame_pointer.h"
#include "insn.h"

static void follow_records(struct perf_callchain_entry_ctx *entry, struct pt_regs *regs)
{
	struct la_user_walk user = {
		.walk = {
			.pc = regs->csr_era,
			.sp = regs->regs[LA_GPR_SP],
			.fp = regs->regs[LA_GPR_FP],
			.lr = regs->regs[LA_GPR_RA],
			.interrupted = true,
		},
	};

	if (!stack_walk_begin_user(&user.walk))
		return;

	frame_give_workspace(&user.walk);
	la_walk_frame_pointers(&user, entry);
	stack_walk_end_user(&user.walk);
}

void perf_callchain_user(struct perf_callchain_entry_ctx *entry, struct pt_regs *regs)
{
	/* These are the registers of the guest's host thread, not of what was sampled. */
	if (perf_guest_state())
		return;

	if (!perf_callchain_store(entry, regs->csr_era))
		follow_records(entry, regs);
}
