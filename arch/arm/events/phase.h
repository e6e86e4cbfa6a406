/* SPDX-License-Identifier: GPL-2.0 */
/* How far an interrupted function has got with its frame. */
#ifndef __ARM_EVENTS_PHASE_H
#define __ARM_EVENTS_PHASE_H

#include "insn.h"

enum arm_phase_kind {
	ARM_PHASE_UNKNOWN,
	ARM_PHASE_IN_LR,	/* lr holds the return address */
	ARM_PHASE_PROLOGUE,	/* the frame register is about to be set */
	ARM_PHASE_BODY,		/* whatever the prologue sets up is in place */
	ARM_PHASE_EPILOGUE,	/* as BODY, but the locals may be gone */
};

/**
 * struct arm_phase - the state of an interrupted function
 * @kind: see above
 * @sp_unknown: @sp_change is incomplete
 * @saved: registers whose values for the caller are on the stack, as far as seen
 * @landmark: the end of an instruction further on in the function; for IN_LR,
 *	of the one that restores the frame register
 * @sp_change: what sp gains before that instruction; for IN_LR, until it is the caller's
 * @last: that instruction, for PROLOGUE and EPILOGUE
 * @lr_store: the first store of lr into the frame on the way there, or zero
 */
struct arm_phase {
	enum arm_phase_kind kind;
	bool sp_unknown;
	u16 saved;
	unsigned long landmark;
	long sp_change;
	struct arm_insn last;
	unsigned long lr_store;
};

void arm_find_phase(struct stack_walk *walk, unsigned long pc, struct arm_phase *phase);

#endif /* __ARM_EVENTS_PHASE_H */
