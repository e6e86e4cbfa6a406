/* SPDX-License-Identifier: GPL-2.0 */
/* Which frame record a function keeps, read from its prologue. */
#ifndef __ARM_EVENTS_PROLOGUE_H
#define __ARM_EVENTS_PROLOGUE_H

#include "insn.h"

/*
 *		 fp - 12     fp - 8      fp - 4      fp          fp + 4
 *  APCS	 caller fp   caller sp   return      (pc)
 *  GCC					 caller fp   return
 *  CLANG					     caller fp   return
 *  LEAF					     caller fp
 *
 * The frame register is r11, or r7 in Thumb code. GCC's Thumb code points r7 at
 * the locals, at no fixed distance from the return address: that is NONE.
 */
enum arm_record {
	ARM_RECORD_NONE,
	ARM_RECORD_APCS,
	ARM_RECORD_GCC,
	ARM_RECORD_CLANG,
	ARM_RECORD_LEAF,
	ARM_RECORD_UNREADABLE,
};

const struct stack_hint *arm_find_prologue(struct stack_walk *walk, unsigned long pc,
					   struct stack_hint *spare);

/* @err is that of the caller's own loads, so that all of them cost one test. */
static __always_inline bool arm_hint_holds(const struct stack_hint *hint, unsigned long limit,
					   int err)
{
	unsigned long pc = hint->pc;

	return stack_walk_load((pc - 2) & ~3UL, limit, &err) == hint->code &&
	       stack_walk_load((pc - hint->distance) & ~3UL, limit, &err) == hint->witness && !err;
}

#endif /* __ARM_EVENTS_PROLOGUE_H */
