// SPDX-License-Identifier: GPL-2.0
/*
 * Find the rule at a return address.
 *
 * Every exit of a function undoes the same frame, so the rule comes from following the code to
 * any return. The prologue is used where no return can be reached, and to check the rule in
 * 16-bit code.
 */
#include "internal.h"

/* From a return address, an epilogue is seldom more than a few hundred instructions away. */
#define CALL_SEARCH_INSNS	1024
/* An interpreter's only epilogue can be beyond all of its handlers. */
#define HANDLERS_SEARCH_INSNS	4096
/*
 * This many indirect jumps in a row are taken to mark an interpreter's opcode handlers.
 * Compiled code can have one or two tail calls in a row, but hardly more.
 */
#define MIN_HANDLERS		3
/* Code that goes on for this long without an indirect jump is not a run of handlers. */
#define LONGEST_HANDLER_INSNS	256
/* A trampoline sets up one call or system call, and makes it. */
#define TRAMPOLINE_INSNS	8
/* The longest call sequence is a MIPS call with its delay slot. */
#define LONGEST_CALL_BYTES	8

/* Is @pos directly after a call instruction, or after its delay slot? */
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
 * Assembly can keep its return address in another register, and jump through that:
 *
 *	mov	r4, lr
 *	bl	work			<- @start is anywhere after the move
 *	bx	r4
 *
 * Return true if the jump through @reg that @path has just made is such a return. In that case,
 * fill in @rule with the rule for @start.
 */
bool returns_through_copy(struct frame_analysis *analysis, struct frame_pos start,
			  const struct path *path, unsigned int reg, struct frame_rule *rule)
{
	const struct frame_value to = path_reg(path, reg);
	struct path *block = &analysis->workspace->block;

	return analysis->is_user && to.kind == FRAME_REGISTER && !to.offset &&
	       block_run(&analysis->text, start, block) &&
	       frame_same_value(path_reg(block, to.reg), frame_register(FRAME_RA)) &&
	       path_return_rule(path, to, rule);
}

/*
 * Search from a return address to an epilogue, and set @rule if one is found. Further calls are
 * assumed to return, unless a literal follows them. The result has hints for the other
 * heuristics.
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
		return (struct call_hints){ .never_returns = true };

	path_begin(&search->path, call, true);
	/* Kernel walks are not replayed, so their rules may use only sp and the frame pointers. */
	if (!analysis->is_user)
		search->path.clobbered = ~(u32)(BIT(FRAME_SP) | FRAME_SAVED_MASK);

	for (event = search_run(search); event; is_first_event = false) {
		if (event == SEARCH_JUMP && returns_through_copy(analysis, call, &search->path,
								 search->insn.index, &search->rule))
			event = SEARCH_EXIT;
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
	if (!event)
		search_interpreter_rule(search, call, rule);
	hints.uses_stack = search->uses_stack;
	hints.uses_fp = search->uses_fp;
	hints.moves_stack = search->moves_stack;
	hints.never_returns = analysis->text.budget >= search->stop_at && !hints.has_jump &&
			      (!search->uses_stack || search->variable_sp);
	return hints;
}

/*
 * The opcode handlers of a threaded interpreter in assembly share one frame, and each ends in
 * an indirect jump to the next handler:
 *
 *	ldr	ip, [r7, ip, lsl #2]
 *	bx	ip
 *
 * Few handlers lead to the epilogue, so following control flow does not find it. Scan forwards
 * in address order instead, over handlers that leave sp alone. Compiled code is not mistaken
 * for this, as it has no such run of jumps without a prologue between them.
 *
 * The scan can take thousands of instructions, and each handler needs it. So it ends early at a
 * later handler's jump or call whose rule is already known.
 */
bool find_interpreter_frame(struct frame_analysis *analysis, struct frame_pos pos,
			    struct frame_rule *rule)
{
	struct frame_pos block = pos;
	struct frame_rule found = {};
	struct frame_insn insn;
	unsigned int jumps, since_jump = 0;

	if (frame_insn_align(pos.pc) == 2 || !analysis->is_user || analysis->is_generated)
		return false;

	jumps = block_count_jumps(&analysis->text, pos);
	for (unsigned int count = 0; count < HANDLERS_SEARCH_INSNS && !found.type; count++) {
		const unsigned long pc = pos.pc;
		unsigned long next;

		if (!fetch_insn(&analysis->text, &pos, &insn))
			break;
		since_jump = insn.flow == FRAME_FLOW_INDIRECT ? 0 : since_jump + 1;
		if (since_jump > LONGEST_HANDLER_INSNS)
			break;

		next = pos.pc + (insn.delay_slot ? sizeof(u32) : 0);
		if (insn.writes & BIT(FRAME_SP)) {
			if (jumps >= MIN_HANDLERS && sp_change(&insn) > 0)
				find_epilogue(analysis, block, &found);
			break;
		}
		if (insn.flow == FRAME_FLOW_INDIRECT && ++jumps >= MIN_HANDLERS)
			analysis->store->lookup(analysis, pc, true, &found);
		if (insn.flow == FRAME_FLOW_CALL && jumps >= MIN_HANDLERS)
			analysis->store->lookup(analysis, next, false, &found);
		if (insn.flow >= FRAME_FLOW_JUMP && !insn.condition)
			block.pc = next;
	}
	if (found.type != FRAME_TYPE_CALL || found.pc.kind != FRAME_SLOT ||
	    !is_sp_relative(found.sp))
		return false;

	*rule = found;
	return true;
}

/*
 * Make the rule for a standard frame record. A JIT need not give a function a prologue or an
 * epilogue of its own, but nearly all JITs keep frame records, and code that accesses memory
 * below the frame pointer is assumed to have one. The walker checks the result like any other
 * frame: the caller must lie further up the stack, and the return address must follow a call.
 */
void use_frame_record(struct frame_pos pos, struct frame_rule *rule)
{
	const unsigned int fp = frame_saved_reg(0), word = frame_word_size(pos.mode);

	*rule = (struct frame_rule){ FRAME_TYPE_CALL };
	rule->saved[0] = frame_value(FRAME_SLOT, fp, 0);
	rule->pc = frame_value(FRAME_SLOT, fp, word);
	rule->sp = frame_value(FRAME_REGISTER, fp, 2 * word);
	if (!frame_extra_reg(pos.mode))
		rule->extra = rule->pc;
}

/*
 * ARM's C++ exception unwinder pushes all registers, and then rewrites that dump with the
 * registers of each caller in turn. Return true if @rule takes the return address from such a
 * dump, where it lies just below the slot for the PC:
 *
 *	push	{ip, lr, pc}		@ ip is the old sp
 *	push	{r0-r12}
 *	bl	unwind
 */
static bool returns_from_dump(struct frame_analysis *analysis, struct frame_pos call,
			      const struct frame_rule *rule)
{
	return rule->pc.kind == FRAME_SLOT && rule->pc.offset >= FRAME_RA * 4 &&
	       rule->sp.offset == rule->pc.offset + 8 && FRAME_HAS_CONDITIONS &&
	       block_dumps_registers(&analysis->text, call);
}

/* Find the rule at the return address @call: from an epilogue, or failing that by heuristics. */
static void find_at_call(struct frame_analysis *analysis, struct frame_pos call,
			 struct frame_rule *rule)
{
	struct call_hints hints;

	*rule = (struct frame_rule){};
	hints = find_epilogue(analysis, call, rule);
	if (analysis->is_user && !rule->type) {
		/*
		 * Some exception unwinders overwrite their own frame with the handler's
		 * registers, and then go straight to an epilogue that raises sp to the
		 * handler's frame. Their frame cannot be trusted, so give no rule.
		 */
		if (hints.moves_stack)
			return;
		if (block_is_stack_check(&analysis->text, call)) {
			path_begin(&analysis->workspace->block, call, false);
			path_undo(&analysis->workspace->block, false, rule);
			return;
		}
		if (hints.has_jump && find_interpreter_frame(analysis, call, rule))
			return;
	}

	/*
	 * Fall back to the prologue if no epilogue was found. Also check a rule in 16-bit code
	 * against the prologue: data can easily decode as a 16-bit return, but hardly as a
	 * 32-bit one.
	 */
	if (!rule->type || (rule->type == FRAME_TYPE_CALL && frame_insn_align(call.pc) == 2 &&
			    !rule->base.kind && prologue_contradicts(analysis, call, *rule)))
		prologue_rule_at_call(analysis, call, hints, rule);

	/*
	 * Generated code that uses the frame pointer has a frame record. A rule that does not
	 * restore the frame pointer has mistaken some other push of lr for the prologue.
	 */
	if (analysis->is_generated && hints.uses_fp &&
	    (rule->type != FRAME_TYPE_CALL || rule->saved[0].kind != FRAME_SLOT))
		use_frame_record(call, rule);
	/* A function that neither saves its return address nor returns is the outermost frame. */
	if (!rule->type && analysis->is_user && !analysis->is_generated && hints.never_returns)
		rule->type = FRAME_TYPE_ROOT;
	if (rule->type == FRAME_TYPE_CALL && returns_from_dump(analysis, call, rule))
		rule->flags |= FRAME_RULE_IN_DUMP;
}

/* Get the rule at @pos, which is known to follow a call. Look it up, or else find and store it. */
void rule_at_call(struct frame_analysis *analysis, struct frame_pos pos, struct frame_rule *rule)
{
	if (analysis->store->lookup(analysis, pos.pc, false, rule))
		return;

	find_at_call(analysis, pos, rule);
	if (is_conclusive(analysis))
		analysis->store->insert(analysis, pos.pc, false, rule);
}

/*
 * Does the code at @pos copy a callee-saved register, branch, and then jump? That is how the
 * trampoline of makecontext() starts: see type_without_call().
 */
static bool chooses_by_saved_reg(struct frame_text *text, struct frame_pos pos)
{
	struct frame_insn insn;

	if (!fetch_insn(text, &pos, &insn) || insn.op != FRAME_OP_ADD || insn.offset ||
	    !(BIT(insn.base) & FRAME_CALLEE_SAVED))
		return false;

	/* Thumb code can have an "it" before the branch. */
	for (unsigned int count = 0; count < 3 && fetch_insn(text, &pos, &insn); count++) {
		if (insn.flow == FRAME_FLOW_JUMP && !insn.condition)
			return count;
		if (insn.writes || (insn.flow > FRAME_FLOW_BRANCH && insn.flow != FRAME_FLOW_JUMP))
			break;
	}
	return false;
}

/*
 * Classify a return address that follows no call, and so has been set up by hand. A signal
 * handler's leads to sigreturn(). That of a coroutine's first function leads to code that ends
 * the coroutine, and never returns:
 *
 *	nop				@ Go		movs	r0, r4		@ makecontext()
 *	bl	end_goroutine				bne	setcontext
 *							b	exit
 *
 * A stray function pointer on the stack must not be mistaken for the second kind. The two can
 * be told apart because no ordinary function starts by reading a callee-saved register, or
 * makes a call before it has saved the link register.
 */
static enum frame_type type_without_call(struct frame_analysis *analysis, struct frame_pos pos)
{
	struct search *search = search_begin(analysis, &analysis->workspace->inner, FEW_VISITS,
					     TRAMPOLINE_INSNS);
	enum search_event event;
	struct frame_rule rule;

	path_begin(&search->path, pos, true);
	event = search_run(search);
	if (event == SEARCH_EXIT && is_signal_return(&search->rule) &&
	    search->insn_pc - pos.pc <= sizeof(u32))
		return search->rule.type;
	if (!analysis->is_user || search->uses_stack)
		return FRAME_TYPE_INVALID;

	if (event == SEARCH_CALL && !search->path.allocated) {
		rule_at_call(analysis, search->path.pos, &rule);
		return rule.type == FRAME_TYPE_ROOT ? rule.type : FRAME_TYPE_INVALID;
	}
	return chooses_by_saved_reg(&analysis->text, pos) ? FRAME_TYPE_ROOT : FRAME_TYPE_INVALID;
}

/* The rule at an address that is supposed to be a return address */
void call_find_rule(struct frame_analysis *analysis, struct frame_pos pos, struct frame_rule *rule)
{
	if (follows_call(&analysis->text, pos))
		find_at_call(analysis, pos, rule);
	else
		rule->type = type_without_call(analysis, pos);
}
