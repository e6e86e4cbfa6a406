/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _ARCH_CSKY_EVENTS_FRAME_POINTER_H
#define _ARCH_CSKY_EVENTS_FRAME_POINTER_H

#include <linux/perf/frame_rule.h>

/* @proven: the last function whose code could be read keeps a record. */
struct csky_user_walk {
	struct stack_walk walk;
	bool proven;
};

void csky_walk_frame_pointers(struct csky_user_walk *user, struct perf_callchain_entry_ctx *entry);

#endif /* _ARCH_CSKY_EVENTS_FRAME_POINTER_H */
