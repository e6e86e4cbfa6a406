/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _X86_EVENTS_FRAME_POINTER_H
#define _X86_EVENTS_FRAME_POINTER_H

#include <linux/perf_event.h>

/* Unless the code was @interrupted, @regs is a snapshot from a function that is still running. */
void x86_walk_kernel_frames(struct perf_callchain_entry_ctx *entry, struct pt_regs *regs,
			    bool interrupted);

#endif /* _X86_EVENTS_FRAME_POINTER_H */
