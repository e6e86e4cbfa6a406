// SPDX-License-Identifier: GPL-2.0
/*
 * A sample can land in a leaf, ahead of a shrink-wrapped prologue or behind an
 * epilogue, where the frame register still or again belongs to the caller. What
 * the function does next tells: it calls or pops only with its frame in place,
 * and pushes lr or returns through it only without.
 */
#include "phase.h"

#define LONGEST_PATH	1024
#define MAX_FORKS	8

/* How many instructions to look back: */
#define GUARD_REACH	4	/* from a jump to its bounds check */
#define TAIL_CALL_REACH	8	/* from a tail call to its pop */
#define LOOP_REACH	64	/* from an endless loop to the prologue */

struct code_path {
	unsigned long pc;
	long sp_change;
	unsigned long lr_store;
	unsigned long fp_restored;
	struct arm_insn last;
	u16 pushed;
	u16 popped;
	bool sp_unknown;
	bool lr_changed;
	/* Past an indirect jump, the path is only the code that happens to come next. */
	bool past_jump;
};

struct search {
	struct code_path forks[MAX_FORKS];
	unsigned long taken[MAX_FORKS];
	unsigned int nr_forks;
	unsigned int nr_taken;
};

/* Keep a way not taken, for when this one is a dead end. */
static void fork_path(struct search *search, const struct code_path *path, unsigned long pc)
{
	if (search->nr_forks < MAX_FORKS) {
		search->forks[search->nr_forks] = *path;
		search->forks[search->nr_forks++].pc = pc;
	}
}

/* Every loop that the search can run round has an unconditional branch. */
static bool first_time_at(struct search *search, unsigned long pc)
{
	for (unsigned int i = 0; i < search->nr_taken && i < MAX_FORKS; i++) {
		if (search->taken[i] == pc)
			return false;
	}
	search->taken[search->nr_taken++ % MAX_FORKS] = pc;
	return true;
}

/*
 * With no other path left: the branch that guards a jump table leads to code in
 * the same state. Failing that, what follows the jump is likely to be a case.
 */
static void pass_jump(struct stack_walk *walk, struct search *search, struct code_path *path,
		      unsigned long jump)
{
	struct arm_insn insn = {};
	unsigned long at = jump;

	while (!arm_is_thumb(at) && jump - at < 4 * GUARD_REACH &&
	       (insn.kind == ARM_INSN_OTHER || insn.kind == ARM_INSN_SET_LR)) {
		at -= 4;
		arm_decode(walk, at, &insn);
	}

	if (insn.kind == ARM_INSN_BRANCH && insn.conditional && first_time_at(search, jump)) {
		fork_path(search, path, jump);
		path->pc = at + insn.value;
	} else {
		path->past_jump = true;
	}
}

static enum arm_phase_kind in_lr(const struct code_path *path)
{
	return path->lr_changed || path->past_jump ? ARM_PHASE_UNKNOWN : ARM_PHASE_IN_LR;
}

/* Follow one path until it tells the phase or comes to a dead end. */
static enum arm_phase_kind follow(struct stack_walk *walk, struct search *search,
				  struct code_path *path, int *steps)
{
	const unsigned int fp_reg = arm_frame_reg(path->pc);
	struct arm_insn insn;

	while (--*steps >= 0) {
		unsigned long at = arm_skip_plain(walk, path->pc, steps);

		arm_decode(walk, at, &insn);
		path->pc = at + insn.size;
		switch (insn.kind) {
		case ARM_INSN_SAVE:
			if (arm_is_mcount(walk, at, &insn)) {
				arm_decode(walk, path->pc, &insn);
				path->pc += insn.size;
				break;
			}
			if (arm_makes_room(&insn) || (insn.value && (insn.regs & ARM_REG_LR)))
				return in_lr(path);
			if (insn.value)
				path->pushed |= insn.regs;
			else if ((insn.regs & ARM_REG_LR) && !path->lr_store)
				path->lr_store = at;
			path->sp_change += insn.value;
			break;
		case ARM_INSN_RESTORE:
			if (insn.regs & ~path->pushed & ~path->popped & fp_reg)
				path->fp_restored = path->pc;
			path->popped |= insn.regs & ~path->pushed;
			if ((insn.regs & (ARM_REG_SP | ARM_REG_PC)) ||
			    (insn.value && (insn.regs & ARM_REG_LR)) ||
			    (path->popped & (fp_reg | ARM_REG_LR)) == (fp_reg | ARM_REG_LR)) {
				path->last = insn;
				return ARM_PHASE_EPILOGUE;
			}
			if (insn.regs & ARM_REG_LR)
				path->lr_changed = true;
			path->sp_change += insn.value;
			break;
		case ARM_INSN_MOVE_SP:
			path->sp_change += insn.value;
			break;
		case ARM_INSN_SET_SP:
			path->sp_unknown = true;
			break;
		case ARM_INSN_SET_FP:
		case ARM_INSN_SET_APCS_FP:
			if (path->pushed & fp_reg) {
				path->sp_unknown = true;
				return in_lr(path);
			}
			path->last = insn;
			return path->past_jump ? ARM_PHASE_UNKNOWN : ARM_PHASE_PROLOGUE;
		case ARM_INSN_SET_LR:
			path->lr_changed = true;
			break;
		case ARM_INSN_CALL:
			return ARM_PHASE_BODY;
		case ARM_INSN_LEAVE:
			return in_lr(path);
		case ARM_INSN_BRANCH:
			if (insn.conditional)
				fork_path(search, path, at + insn.value);
			else if (first_time_at(search, at))
				path->pc = at + insn.value;
			else
				return ARM_PHASE_UNKNOWN;
			break;
		case ARM_INSN_JUMP:
			if (insn.conditional)
				break;
			if (search->nr_forks)
				return ARM_PHASE_UNKNOWN;
			pass_jump(walk, search, path, at);
			break;
		case ARM_INSN_TRAP:
			if (!insn.conditional)
				return ARM_PHASE_UNKNOWN;
		}
	}
	return ARM_PHASE_UNKNOWN;
}

/*
 * The last instruction before @pc that touched the frame, among the @reach that
 * must have run before it. In Thumb code it can be the second half of another,
 * which at worst cuts a chain short.
 */
static unsigned long look_back(struct stack_walk *walk, unsigned long pc, int reach,
			       struct arm_insn *insn)
{
	const unsigned int unit = arm_code_unit(pc);

	for (unsigned long at = pc - unit; pc - at <= 4 * reach; at -= unit) {
		arm_decode(walk, at, insn);
		if (at + insn->size > pc)
			continue;

		switch (insn->kind) {
		case ARM_INSN_RESTORE:
			if (insn->regs & ARM_REG_PC)
				goto nothing;
			if (insn->value || (insn->regs & (ARM_REG_SP | arm_frame_reg(pc))))
				return at;
			break;
		case ARM_INSN_SET_FP:
		case ARM_INSN_SET_APCS_FP:
			return at;
		case ARM_INSN_CALL ... ARM_INSN_TRAP:
			if (!insn->conditional)
				goto nothing;
		}
	}
nothing:
	insn->kind = ARM_INSN_OTHER;
	return 0;
}

void arm_find_phase(struct stack_walk *walk, unsigned long pc, struct arm_phase *phase)
{
	struct code_path path = { .pc = pc };
	int steps = LONGEST_PATH;
	enum arm_phase_kind kind;
	struct search search;
	struct arm_insn last;
	unsigned long at;

	search.nr_forks = 0;
	search.nr_taken = 0;
	while (!(kind = follow(walk, &search, &path, &steps)) && search.nr_forks && steps > 0)
		path = search.forks[--search.nr_forks];

	*phase = (struct arm_phase){
		.kind = kind,
		.sp_unknown = path.sp_unknown,
		.saved = path.popped,
		.sp_change = path.sp_change,
		.landmark = path.pc,
		.last = path.last,
		.lr_store = path.lr_store,
	};

	switch (kind) {
	case ARM_PHASE_IN_LR:
		/* The path may have gone on into another function, by a tail call. */
		phase->landmark = path.fp_restored;
		break;
	case ARM_PHASE_UNKNOWN:
		/* No way out was found, as in an endless loop. Does the prologue lead here? */
		at = look_back(walk, pc, LOOP_REACH, &last);
		if (last.kind == ARM_INSN_SET_FP || last.kind == ARM_INSN_SET_APCS_FP) {
			*phase = (struct arm_phase){
				.kind = ARM_PHASE_BODY,
				.sp_unknown = true,
				.landmark = at + last.size,
			};
		}
		break;
	case ARM_PHASE_BODY:
	case ARM_PHASE_EPILOGUE:
		/* A pop can be followed by a tail call that is indirect or conditional. */
		look_back(walk, pc, path.past_jump ? TAIL_CALL_REACH : 1, &last);
		if (last.kind == ARM_INSN_RESTORE && (path.past_jump || (last.regs & ARM_REG_LR)))
			phase->kind = ARM_PHASE_UNKNOWN;
		break;
	default:
		break;
	}
}
