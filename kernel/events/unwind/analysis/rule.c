// SPDX-License-Identifier: GPL-2.0
/*
 * The rule for one instruction.
 *
 * Every way out of a function undoes the same frame, so a rule comes from following the
 * code to any return. That holds from any instruction: in a prologue, in an epilogue or in
 * an early exit. Only where no return can be reached does the prologue have to tell.
 */
#include "internal.h"

/* From a return address, an epilogue is seldom more than a few hundred instructions away. */
#define CALL_SEARCH_INSNS	1024
/* A hash or a cipher can run for thousands of instructions without a call or a branch. */
#define INTERRUPTED_SEARCH_INSNS 8192
/* A function that has no exit or call within so many instructions is taken to be large. */
#define SMALL_FUNCTION_INSNS	64
/* A signal trampoline loads the number of its system call, and makes it. */
#define TRAMPOLINE_INSNS	2
/* A MIPS call with its delay slot */
#define LONGEST_CALL_BYTES	8
/* The most that compilers put between a switch's test or an epilogue's start and the jump */
#define LOOK_BACK_BYTES		48
/* A switch can lead straight to another. More than this many in a row are not followed. */
#define MAX_GUESSED_JUMPS	4

const size_t frame_workspace_size = sizeof(struct frame_workspace);

static bool follows_call(struct frame_text *text, struct frame_pos pos)
{
	const unsigned int align = frame_insn_align(pos.pc);
	struct frame_insn insn;

	for (unsigned int back = align; back <= LONGEST_CALL_BYTES; back += align) {
		struct frame_pos call = { pos.pc - back, pos.mode };

		if (fetch_insn(text, &call, &insn) &&
		    (insn.flow == FRAME_FLOW_CALL || insn.flow == FRAME_FLOW_TRACER) &&
		    (!insn.delay_slot || fetch_insn(text, &call, &insn)) && call.pc == pos.pc)
			return true;
	}
	return false;
}

static bool is_signal_return(const struct frame_rule *rule)
{
	return rule->type == FRAME_TYPE_SIGNAL || rule->type == FRAME_TYPE_RT_SIGNAL;
}

/* The only return address that follows no call is the one that a signal handler is given. */
static enum frame_type type_without_call(struct frame_analysis *analysis, struct frame_pos pos)
{
	struct search *search = search_begin(analysis, &analysis->workspace->inner, FEW_VISITS,
					     TRAMPOLINE_INSNS - 1);

	path_begin(&search->path, pos, true);
	if (search_run(search) == SEARCH_EXIT && is_signal_return(&search->rule))
		return search->rule.type;
	return FRAME_TYPE_INVALID;
}

/*
 * The code that starts a thread calls one function and then exits. Other functions can
 * reach an exit too, but only by a branch or after further calls, and they have callers:
 *
 *	blx	ip
 *	mov	r7, #1			@ exit
 *	svc	#0
 */
static bool is_thread_start(const struct search *search, struct frame_pos call, bool is_first_event)
{
	return is_first_event && !search->nr_pending && search->insn_pc - call.pc < LOOK_BACK_BYTES;
}

/*
 * Search from a return address to an epilogue. Paths go on past further calls, although
 * one may never return, unless a literal is seen to follow it.
 */
static struct call_hints find_epilogue(struct frame_analysis *analysis, struct frame_pos call,
				       struct frame_rule *rule)
{
	struct search *search = search_begin(analysis, &analysis->workspace->inner, MANY_VISITS,
					     CALL_SEARCH_INSNS);
	struct call_hints hints = {};
	bool is_first_event = true;
	enum search_event event;

	if (literal_follows(&analysis->text, call))
		return hints;

	path_begin(&search->path, call, true);
	for (event = search_run(search); event; is_first_event = false) {
		if (event == SEARCH_EXIT && !is_signal_return(&search->rule) &&
		    (search->rule.type != FRAME_TYPE_ROOT ||
		     is_thread_start(search, call, is_first_event))) {
			*rule = search->rule;
			analysis->evidence = search->insn_pc;
			break;
		}
		hints.has_jump |= event == SEARCH_JUMP;
		if (event == SEARCH_CALL && !literal_follows(&analysis->text, search->path.pos))
			event = search_past_call(search);
		else
			event = search_next_path(search);
	}
	hints.uses_stack = search->uses_stack;
	return hints;
}

static void find_at_call(struct frame_analysis *analysis, struct frame_pos call,
			 struct frame_rule *rule)
{
	struct call_hints hints;

	*rule = (struct frame_rule){};
	hints = find_epilogue(analysis, call, rule);
	/* Data can easily pass for a 16-bit return, but hardly for a 32-bit one. */
	if (!rule->type || (rule->type == FRAME_TYPE_CALL && frame_insn_align(call.pc) == 2 &&
			    prologue_contradicts(analysis, call, *rule)))
		prologue_rule_at_call(analysis, call, hints, rule);
}

/* A rule can rest on what a search has not found, so it counts only if nothing was missing. */
static bool is_conclusive(const struct frame_analysis *analysis)
{
	return analysis->text.budget >= 0 && !analysis->text.read_failed;
}

/* The rule at @pos, which is known to follow a call, from the store or else into it. */
void rule_at_call(struct frame_analysis *analysis, struct frame_pos pos, struct frame_rule *rule)
{
	if (analysis->store->lookup(analysis, pos.pc, false, rule))
		return;

	find_at_call(analysis, pos, rule);
	if (is_conclusive(analysis))
		analysis->store->insert(analysis, pos.pc, false, rule);
}

/* For decoding up to an instruction from some way before it, where there may be no code. */
static void fetch_or_skip(struct frame_text *text, struct frame_pos *pos, struct frame_insn *insn)
{
	const unsigned long pc = pos->pc;

	if (!fetch_insn(text, pos, insn)) {
		pos->pc = pc + frame_insn_align(pc);
		*insn = (struct frame_insn){ .flow = FRAME_FLOW_BREAK };
	}
}

/**
 * struct before_jump - what the straight code that leads to a jump shows
 * @frees_stack: the last instruction that has moved sp has freed stack
 * @branch_target: where the last branch since then goes, or zero
 */
struct before_jump {
	bool frees_stack;
	unsigned long branch_target;
};

static struct before_jump look_before_jump(struct frame_text *text, struct frame_pos jump)
{
	struct frame_pos pos = { jump.pc - LOOK_BACK_BYTES, jump.mode };
	struct before_jump before = {};
	struct frame_insn insn;

	while (pos.pc < jump.pc) {
		fetch_or_skip(text, &pos, &insn);
		if (insn.flow == FRAME_FLOW_BRANCH ||
		    (insn.flow == FRAME_FLOW_JUMP && insn.condition)) {
			before.branch_target = insn.target;
		} else if (insn.flow && !insn.condition) {
			before = (struct before_jump){};
			if (insn.delay_slot)
				fetch_or_skip(text, &pos, &insn);
		} else if ((insn.writes & BIT(FRAME_SP)) && !insn.flow) {
			before = (struct before_jump){ .frees_stack = sp_change(&insn) > 0 };
		}
	}
	return before;
}

/*
 * The only way on is the jump at @pc, whose target is not known. After an epilogue it is a
 * tail call:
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
	const struct before_jump before =
		look_before_jump(&search->analysis->text, (struct frame_pos){ pc, jump->pos.mode });

	if (!is_switch && before.frees_stack)
		return path_return_rule(jump, path_reg(jump, FRAME_RA), &search->rule) ?
		       SEARCH_EXIT : SEARCH_OVER;

	/* What follows can be data, for which a sweep has stored meaningless rules. */
	search->uses_store = false;
	search->has_guessed = true;
	search_add_path(search, jump, jump->pos.pc);
	/* The literal pool of the function before can decode as a branch. */
	if (before.branch_target && (is_switch || !frame_has_inline_data(pc)))
		search_add_path(search, jump, before.branch_target);
	return search_next_path(search);
}

/* When no guess has led anywhere, the prologue that leads to the jump still gives its frame. */
static bool rule_from_jump_prologue(struct search *search)
{
	const struct path *jump = &search->analysis->workspace->at_jump;

	search->rule = (struct frame_rule){};
	prologue_rule_at_call(search->analysis, jump->pos, (struct call_hints){}, &search->rule);
	return path_rule_at_start(jump, &search->rule);
}

/*
 * Run the outer search until it has a rule, guessing at up to @max_guesses jumps. A path
 * ends at a call, because a call has one rule for all the code that leads to it, and that is
 * often known already.
 */
static bool find_exit_or_call(struct search *search, unsigned int max_guesses)
{
	struct frame_analysis *analysis = search->analysis;
	enum search_event event = search_run(search);
	unsigned int guesses = 0;
	unsigned long jump = 0;
	bool is_switch = false;

	for (;;) {
		if (event == SEARCH_EXIT) {
			analysis->evidence = search->insn_pc;
			if (search->rule.type != FRAME_TYPE_ROOT)
				return true;
		} else if (event == SEARCH_CALL) {
			rule_at_call(analysis, search->path.pos, &search->rule);
			if (path_rule_at_start(&search->path, &search->rule))
				return true;
		} else if (event == SEARCH_JUMP) {
			if (!jump) {
				jump = search->insn_pc;
				is_switch = search->insn.flow == FRAME_FLOW_SWITCH;
				analysis->workspace->at_jump = search->path;
			}
		} else if (jump && guesses < max_guesses) {
			guesses++;
			event = guess_jump_target(search, jump, is_switch);
			jump = 0;
			continue;
		} else {
			return guesses && rule_from_jump_prologue(search);
		}
		event = search_next_path(search);
	}
}

static struct search *begin_outer(struct frame_analysis *analysis, struct frame_pos pos,
				  int max_insns)
{
	struct search *search = search_begin(analysis, &analysis->workspace->outer, MANY_VISITS,
					     max_insns);

	search->uses_store = true;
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
 * If that is where it starts, let the path take the condition as the CPU will.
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
 * Give the search the constants that the straight code before its start has made.
 */
static bool recover_constants(struct search *outer)
{
	struct frame_analysis *analysis = outer->analysis;
	const struct frame_pos start = outer->path.pos;
	struct frame_pos pos = { start.pc - LOOK_BACK_BYTES, start.mode };
	struct path *path = &analysis->workspace->inner.path;
	struct frame_insn insn;
	bool found = false;

	path_begin(path, pos, true);
	while (pos.pc < start.pc) {
		fetch_or_skip(&analysis->text, &pos, &insn);
		if (insn.flow && !(insn.delay_slot && pos.pc == start.pc))
			path->clobbered = ~0;
		else
			path_execute(path, &analysis->text, &insn);
	}
	for (unsigned int reg = 0; pos.pc == start.pc && reg < FRAME_REGS; reg++) {
		if (path_reg(path, reg).kind == FRAME_CONSTANT) {
			outer->path.regs[reg] = path->regs[reg];
			found = true;
		}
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
	       rule->pc.reg != spill.reg;
}

static void find_interrupted(struct frame_analysis *analysis, struct frame_pos pos,
			     struct frame_rule *rule)
{
	struct search *search = begin_outer(analysis, pos, INTERRUPTED_SEARCH_INSNS);
	const bool depends_on_flags = use_real_flags(search);

	if (find_exit_or_call(search, MAX_GUESSED_JUMPS))
		*rule = search->rule;

	/*
	 * A guess is wrong for a switch that makes its frame after it has tested for the default:
	 *
	 *	beqz	v0, default
	 *	addiu	sp, sp, -48
	 *	sw	ra, 44(sp)		<- @pos
	 *	jr	t0
	 */
	if (!rule->type || search->has_guessed || may_read_unwritten_slot(search))
		prologue_rule_inside(analysis, pos, search->path.spills[SPILL_RA], rule);

	if (!rule->type && search->variable_sp) {
		search = begin_outer(analysis, pos, INTERRUPTED_SEARCH_INSNS);
		if (recover_constants(search) && find_exit_or_call(search, MAX_GUESSED_JUMPS))
			*rule = search->rule;
	}
	rule->depends_on_flags = depends_on_flags;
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

	if (!find_exit_or_call(search, 0) || search->rule.type != FRAME_TYPE_CALL ||
	    may_read_unwritten_slot(search) || !is_conclusive(analysis))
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
	else if (follows_call(&analysis->text, pos))
		find_at_call(analysis, pos, rule);
	else
		rule->type = type_without_call(analysis, pos);

	if (!is_conclusive(analysis) && rule->type != FRAME_TYPE_INVALID)
		rule->type = FRAME_TYPE_UNKNOWN;
	if (rule->type != FRAME_TYPE_CALL)
		*rule = (struct frame_rule){ rule->type, rule->depends_on_flags };
}
