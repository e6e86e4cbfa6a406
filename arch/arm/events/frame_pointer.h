/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __ARM_EVENTS_FRAME_POINTER_H
#define __ARM_EVENTS_FRAME_POINTER_H

#include "prologue.h"

/**
 * struct arm_user_walk - a walk along user frame records
 * @walk: the frame, whose rule is the kind of record that its function keeps
 * @other_fp: r7 if ARM code was interrupted, r11 if Thumb code was
 * @ip: r12 at that time, from which an APCS prologue sets its frame register
 * @proven: the last kind of record that a prologue has shown in this walk
 */
struct arm_user_walk {
	struct stack_walk walk;
	unsigned long other_fp;
	unsigned long ip;
	enum arm_record proven;
};

void arm_walk_frame_pointers(struct arm_user_walk *user, struct perf_callchain_entry_ctx *entry);

#endif /* __ARM_EVENTS_FRAME_POINTER_H */
