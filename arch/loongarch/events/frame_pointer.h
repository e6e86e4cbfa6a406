/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __LOONGARCH_EVENTS_FRAME_POINTER_H
#define __LOONGARCH_EVENTS_FRAME_POINTER_H

#include <linux/perf/stack_walk.h>

struct la_user_walk {
	struct stack_walk walk;
	/* The last function whose code could be read keeps a record. */
	bool proven;
};

void la_walk_frame_pointers(struct la_user_walk *user, struct perf_callchain_entry_ctx *entry);

#endif /* __LOONGARCH_EVENTS_FRAME_POINTER_H */
