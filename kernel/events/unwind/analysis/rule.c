// SPDX-License-Identifier: GPL-2.0
/*
 * The rule for an interrupted instruction.
 *
 * It comes from following the code to a return, or to a call whose rule can be adapted. That holds
 * from any instruction: in a prologue, in an epilogue or in an early exit.
 */
#include "internal.h"

/* A hash or a cipher can run for thousands of instructions without a call or a branch. */
#define INTERRUPTED_SEARCH_INSNS 8192
/* A function that has no exit or call within so many instructions is taken to be large. */
#define SMALL_FUNCTION_INSNS	64
/* A switch can lead straight to another. More than this many in a row are not followed. */
#define MAX_GUESSED_JUMPS	16

const size_t frame_workspace_size = sizeof(struct frame_workspace);

/*
 * The search can continue only through the indirect jump at @pc, whose target is not known, so
 * guess. After an epilogue the jump is a tail call:
 *
 *	addiu	sp, sp, 32
 *	jr	t9
 *
 * Otherwise it stays in the function, and its target has the same frame as the default case
 * of the switch, or as the code that follows:
 *
 *	cmp	r0, #9
 *	bhi	default
 *	ldr	pc, [r3, r0, lsl #2]
 */
static enum search_event guess_jump_target(struct search *search, unsigned long pc, bool is_switch)
{
	const struct path *jump = &search->analysis->workspace->at_jump;
	const struct frame_pos pos = { pc, jump->pos.mode };
	const struct before_jump before = block_before_jump(&search->analysis->text, pos);

	if (!is_switch && before.frees_stack)
		return path_return_rule(jump, path_reg(jump, FRAME_RA), &search->rule) ?
		       SEARCH_EXIT : SEARCH_OVER;

	if (!is_switch && find_interpreter_frame(search->analysis, jump->pos, &search->rule)) {
		/*
		 * Store the rule, so that sweeps and other searches in this handler can end
		 * here.
		 */
		search->analysis->store->insert(search->analysis, pc, true, &search->rule);
		return path_rule_at_start(jump, &search->rule) ? SEARCH_EXIT : SEARCH_OVER;
	}

	/* The jump may be followed by data, for which a sweep has stored meaningless rules. */
	search->uses_store = false;
	search_add_path(search, jump, jump->pos.pc);
	/* Beware of the previous function's literal pool, which can decode as a branch. */
	if (before.branch_target && (is_switch || !frame_has_inline_data(pc)))
		search_add_path(search, jump, before.branch_target);
	return search_next_path(search);
}

/* Has the path reached an interpreter's dispatch jump whose rule is already in the store? */
static bool is_known_dispatch(struct search *search)
{
	struct frame_analysis *analysis = search->analysis;

	return search->insn.flow == FRAME_FLOW_INDIRECT &&
	       analysis->store->lookup(analysis, search->insn_pc, true, &search->rule) &&
	       search->rule.pc.kind == FRAME_SLOT &&
	       path_rule_at_start(&search->path, &search->rule);
}

/*
 * No guess has given a rule, so take the frame from the prologue that leads to the jump. If the
 * link register has been overwritten, the jump is not a tail call and may be an interpreter's
 * dispatch. The prologue is then accepted even if no path leads from it to the jump.
 */
static bool rule_from_jump_prologue(struct search *search)
{
	const struct path *jump = &search->analysis->workspace->at_jump;
	const struct call_hints hints = {
		.has_jump = !frame_same_value(path_reg(jump, FRAME_RA), frame_register(FRAME_RA)),
	};

	search->rule = (struct frame_rule){};
	prologue_rule_at_call(search->analysis, jump->pos, hints, &search->rule);
	return path_rule_at_start(jump, &search->rule);
}

/**
 * struct dead_ends - how the paths of the outer search have ended without a rule
 * @jump: the address of the first jump to an unknown place since the last guess, or zero
 * @is_switch: the decoder knows that @jump stays in the function
 * @is_root: a path has reached a call in a function that has no caller
 */
struct dead_ends {
	unsigned long jump;
	bool is_switch;
	bool is_root;
};

/*
 * Return true if the current path gives a rule at @event, and otherwise note in @ends why not.
 * A path ends at a call, because the rule at the return address serves all the code that leads
 * there, and is often known already.
 */
static bool gives_rule(struct search *search, enum search_event event, struct dead_ends *ends)
{
	struct frame_analysis *analysis = search->analysis;

	if (event == SEARCH_EXIT) {
		analysis->evidence = search->insn_pc;
		return search->rule.type != FRAME_TYPE_ROOT;
	}
	if (event == SEARCH_CALL) {
		rule_at_call(analysis, search->path.pos, &search->rule);
		ends->is_root |= search->rule.type == FRAME_TYPE_ROOT;
		return search->rule.type != FRAME_TYPE_ROOT &&
		       path_rule_at_start(&search->path, &search->rule);
	}

	search->loses_sp |= path_has_lost_sp(&search->path);
	if (!ends->jump) {
		ends->jump = search->insn_pc;
		ends->is_switch = search->insn.flow == FRAME_FLOW_SWITCH;
		analysis->workspace->at_jump = search->path;
	}
	return search->uses_store && is_known_dispatch(search);
}

/*
 * Guessing takes the frame from the code around a jump. That is wrong in longjmp(), which has
 * switched stacks, and for a frame that a JIT has made.
 */
static bool may_guess(const struct search *search)
{
	return !search->loses_sp && !(search->analysis->is_generated && search->uses_fp);
}

/* Run the outer search until it has a rule, guessing at up to @max_guesses jumps. */
static bool find_exit_or_call(struct search *search, unsigned int max_guesses)
{
	const struct frame_pos start = search->path.pos;
	enum search_event event = search_run(search);
	struct dead_ends ends = {};
	unsigned int guesses;

	for (guesses = 0;; guesses++) {
		for (; event; event = search_next_path(search)) {
			if (gives_rule(search, event, &ends) ||
			    (event == SEARCH_JUMP && max_guesses && !guesses &&
			     returns_through_copy(search->analysis, start, &search->path,
						  search->insn.index, &search->rule)))
				return true;
		}
		if (search_interpreter_rule(search, start, &search->rule))
			return true;
		if (!ends.jump || guesses == max_guesses || !may_guess(search))
			break;

		event = guess_jump_target(search, ends.jump, ends.is_switch);
		ends.jump = 0;
	}
	if (guesses)
		return rule_from_jump_prologue(search);

	search->rule = (struct frame_rule){ FRAME_TYPE_ROOT };
	return ends.is_root;
}

static struct search *begin_outer(struct frame_analysis *analysis, struct frame_pos pos,
				  int max_insns)
{
	struct search *search = search_begin(analysis, &analysis->workspace->outer, MANY_VISITS,
					     max_insns);

	search->uses_store = true;
	/*
	 * In the kernel, a branch that skips ahead often leads to unreachable(), and so into the
	 * next function. If that is a leaf, nothing shows that the path has left its own. Kernel
	 * functions come to a call or a return soon enough without skipping.
	 */
	if (analysis->is_user)
		search->skip_ahead_at = analysis->text.budget - SMALL_FUNCTION_INSNS;
	path_begin(&search->path, pos, false);
	return search;
}

/*
 * Halfway through a conditional epilogue, only the real flags tell whether sp has moved:
 *
 *	addeq	sp, sp, #8
 *	popeq	{r4, pc}		<- the search starts here
 *
 * If the search starts at such a place, make the path follow the sampled flags and return true.
 * The rule is then valid only for those flags.
 */
static bool use_real_flags(struct search *search)
{
	struct frame_text *text = &search->analysis->text;
	const struct frame_pos start = search->path.pos;
	struct frame_pos pos = start;
	struct frame_insn insn;
	u8 condition;

	if (!FRAME_HAS_CONDITIONS || !fetch_insn(text, &pos, &insn) || !insn.condition)
		return false;

	condition = insn.condition;
	for (unsigned int back = 4; back; back -= frame_insn_align(start.pc)) {
		pos = (struct frame_pos){ start.pc - back, start.mode };
		if (fetch_insn(text, &pos, &insn) && pos.pc == start.pc && !insn.flow &&
		    sp_change(&insn) > 0) {
			search->path.condition =
				condition ^ !frame_condition_holds(start.mode, condition);
			return true;
		}
	}
	return false;
}

/*
 * The size of a large frame is put in a register some way before it is used:
 *
 *	ldr	r3, =4200
 *	movs	r0, r4			<- the search starts here
 *	add	sp, r3
 *
 * Begin the search again, with any constants that the straight code before its start has made.
 */
static bool recover_constants(struct search *outer, struct frame_pos pos)
{
	struct path *path = &outer->analysis->workspace->block;
	bool found = false;

	if (!block_constants(&outer->analysis->text, pos, path))
		return false;

	for (unsigned int reg = 0; reg < FRAME_REGS; reg++) {
		if (path_reg(path, reg).kind != FRAME_CONSTANT)
			continue;
		if (!found)
			begin_outer(outer->analysis, pos, INTERRUPTED_SEARCH_INSNS);
		outer->path.regs[reg] = path->regs[reg];
		found = true;
	}
	return found;
}

/*
 * Does the rule load the return address through one register, although the path has saved
 * it through another? It can then be the same slot, which has yet to be written:
 *
 *	move	fp, sp
 *	sw	ra, 28(sp)		<- the search starts here
 *	...
 *	lw	ra, 28(fp)
 */
static bool may_read_unwritten_slot(const struct search *search)
{
	const struct frame_value spill = search->path.spills[SPILL_RA];
	const struct frame_rule *rule = &search->rule;

	return rule->type == FRAME_TYPE_CALL && rule->pc.kind == FRAME_SLOT && spill.kind &&
	       is_frame_base(spill.reg) && rule->pc.reg != spill.reg;
}

/*
 * The slot that keeps the old sp may not have been written yet when the sample is taken:
 *
 *	mov	sp, r4
 *	str	ip, [sp, #76]		<- the search starts here
 *	...
 *	ldr	sp, [sp, #76]
 *
 * Which slot that is becomes known only at the end of the search. So repeat the search, and
 * track the stores to that slot.
 */
static bool watch_loaded_sp(struct search *search, struct frame_pos pos, unsigned int max_guesses)
{
	const struct frame_value slot = search->rule.base;

	if (!slot.kind)
		return true;

	begin_outer(search->analysis, pos, INTERRUPTED_SEARCH_INSNS);
	search->path.watched = frame_value(FRAME_REGISTER, slot.reg, slot.offset);
	search->path.watched_value = slot;
	return find_exit_or_call(search, max_guesses);
}

/*
 * longjmp() and setcontext() load the sp and the return address of some other function, so the
 * code ahead says nothing about their own caller. Undo the code before @pos instead. That works
 * because they have at most a small frame, and neither jump nor return before they load sp.
 */
static void undo_block(struct frame_analysis *analysis, struct frame_pos pos,
		       struct frame_rule *rule)
{
	struct path *block = &analysis->workspace->block;

	if (block_run(&analysis->text, pos, block))
		path_undo(block, false, rule);
}

/* Find the rule at an interrupted instruction: by a search, or failing that by heuristics. */
static void find_interrupted(struct frame_analysis *analysis, struct frame_pos pos,
			     struct frame_rule *rule)
{
	struct search *search = begin_outer(analysis, pos, INTERRUPTED_SEARCH_INSNS);
	const bool is_conditional = use_real_flags(search);

	if (find_exit_or_call(search, MAX_GUESSED_JUMPS) &&
	    watch_loaded_sp(search, pos, MAX_GUESSED_JUMPS))
		*rule = search->rule;

	/*
	 * A guess is wrong for a switch that makes its frame after it has tested for the default:
	 *
	 *	beqz	v0, default
	 *	addiu	sp, sp, -48
	 *	sw	ra, 44(sp)		<- @pos
	 *	jr	t0
	 */
	if (!rule->type || !search->uses_store || may_read_unwritten_slot(search))
		prologue_rule_inside(analysis, pos, search->path.spills[SPILL_RA], rule);

	if (!rule->type && search->variable_sp && recover_constants(search, pos) &&
	    find_exit_or_call(search, MAX_GUESSED_JUMPS))
		*rule = search->rule;

	if (!rule->type && search->is_leaf) {
		path_begin(&search->path, pos, false);
		path_undo(&search->path, false, rule);
	} else if (!rule->type && analysis->is_generated && search->uses_fp) {
		use_frame_record(pos, rule);
	} else if (!rule->type && analysis->is_user && search->loses_sp && !search->moves_stack) {
		undo_block(analysis, pos, rule);
	}
	if (is_conditional)
		rule->flags |= FRAME_RULE_CONDITIONAL;
}

/*
 * The rule for an interrupted instruction, if a search finds one that needs no guess. The search
 * is short unless it is @thorough.
 */
bool rule_without_guessing(struct frame_analysis *analysis, struct frame_pos pos, bool thorough,
			   struct frame_rule *rule)
{
	struct search *search = begin_outer(analysis, pos, thorough ? INTERRUPTED_SEARCH_INSNS :
								      SMALL_FUNCTION_INSNS);

	if (!find_exit_or_call(search, 0) || !watch_loaded_sp(search, pos, 0) ||
	    search->rule.type != FRAME_TYPE_CALL || may_read_unwritten_slot(search) ||
	    !is_conclusive(analysis))
		return false;

	*rule = search->rule;
	return true;
}

/**
 * frame_find_rule() - find out how to leave a frame
 * @analysis: the text, and the rules that are known for it
 * @pos: where the frame's function will go on
 * @interrupted: @pos can be any instruction. Otherwise it is supposed to be a return address
 * @rule: the result
 *
 * The result is not put into the store. It is %FRAME_TYPE_UNKNOWN if the budget runs out or
 * if &frame_text.read_failed gets set. Only in the second case can another try do better.
 */
void frame_find_rule(struct frame_analysis *analysis, struct frame_pos pos, bool interrupted,
		     struct frame_rule *rule)
{
	analysis->text.budget = RULE_BUDGET;
	analysis->text.read_failed = false;
	analysis->evidence = pos.pc;
	*rule = (struct frame_rule){};

	if (!frame_is_aligned(pos.pc))
		rule->type = FRAME_TYPE_INVALID;
	else if (interrupted)
		find_interrupted(analysis, pos, rule);
	else
		call_find_rule(analysis, pos, rule);

	if (!is_conclusive(analysis) && rule->type != FRAME_TYPE_INVALID)
		rule->type = FRAME_TYPE_UNKNOWN;
	if (rule->type != FRAME_TYPE_CALL)
		*rule = (struct frame_rule){ rule->type, rule->flags & FRAME_RULE_CONDITIONAL };
}
