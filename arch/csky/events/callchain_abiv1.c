// SPDX-License-Identifier: GPL-2.0
/* No compiler gives ABIv1 frame records, and there is no decoder for it. */
#include <linux/perf_event.h>

void perf_callchain_kernel(struct perf_callchain_entry_ctx *entry, struct pt_regs *regs)
{
	perf_callchain_store(entry, regs->pc);
}

void perf_callchain_user(struct perf_callchain_entry_ctx *entry, struct pt_regs *regs)
{
	perf_callchain_store(entry, regs->pc);
}
