// SPDX-License-Identifier: GPL-2.0
#include <linux/perf_event.h>

#include <asm/ptrace.h>

/* MIPS frames have no record to follow, and ra may be stale. Only the PC is certain. */
void perf_callchain_user(struct perf_callchain_entry_ctx *entry, struct pt_regs *regs)
{
	perf_callchain_store(entry, instruction_pointer(regs));
}
