/* SPDX-License-Identifier: GPL-2.0 */
/* Whether the function around an address keeps a frame record. */
#ifndef __LOONGARCH_EVENTS_PROLOGUE_H
#define __LOONGARCH_EVENTS_PROLOGUE_H

#include <linux/perf/stack_walk.h>

/* The record lies just below the address in the frame register. */
enum la_record {
	LA_RECORD_NONE,
	LA_RECORD_FULL,		/* the caller's frame register, then the return address */
	LA_RECORD_UNREADABLE,
};

/* @err is that of the caller's own loads. */
static __always_inline bool la_hint_holds(const struct stack_hint *hint, unsigned long limit,
					  int err)
{
	u32 code = stack_walk_load(hint->pc - 4, limit, &err);
	u32 witness = stack_walk_load(hint->pc - hint->distance, limit, &err);

	return !(err | (code ^ hint->code) | (witness ^ hint->witness));
}

struct stack_hint la_find_prologue(struct stack_walk *walk, unsigned long pc);

#endif /* __LOONGARCH_EVENTS_PROLOGUE_H */
