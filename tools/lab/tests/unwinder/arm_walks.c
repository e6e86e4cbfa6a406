// SPDX-License-Identifier: GPL-2.0
/* Rules and walks that read Thumb and ARM code that is made up to mislead them, or random. */
#include "kselftest_harness.h"
#include "process.h"
#include "rules.h"

#define AT(index)	(TEXT + 2 * (index) + 1)
#define FLAG_Z		0x40000000

#define PUSH_LR		0xb500
#define PUSH_R4_LR	0xb510
#define POP_R4_PC	0xbd10
#define POP_R4_R7_PC	0xbdf0
#define PUSH_ARGUMENTS	0xb40f
#define SUB_SP(n)	(0xb080 | (n) / 4)
#define ADD_SP(n)	(0xb000 | (n) / 4)
#define CALL_R3		0x4798
#define BX(reg)		(0x4700 | (reg) << 3)
#define B(halves)	(0xe000 | (((halves) - 2) & 0x7ff))
#define CBZ(halves)	(0xb100 | ((halves) - 2) << 3)
#define LITERAL(n)	(0x4800 | (n) / 4)
#define MOVS(reg, n)	(0x2000 | (reg) << 8 | (n))
#define HALVES(...)	__VA_ARGS__
#define GOTO_TABLE	HALVES(0xf857, 0xf023)
#define ARM(high, low)	HALVES(low, high)
#define LOAD_SP(reg, n)	(0x9800 | (reg) << 8 | (n) / 4)
#define ITT_EQ		0xbf04
#define SVC		0xdf00
#define OTHER		MOVS(0, 1)

static u16 text[2048];
static u32 stack[STACK_BYTES / 4];
static struct perf_callchain_entry chain;
static struct frame_rule rule;

#define THUMB(...) do {					\
	const u16 __halves[] = { __VA_ARGS__ };		\
							\
	memset(text, 0xde, sizeof(text));		\
	memcpy(text, __halves, sizeof(__halves));	\
	process_map_text(sizeof(text), RANGE_FIXED);	\
} while (0)

bool read_memory(unsigned long addr, u32 *word)
{
	if ((addr & 3) || addr >= TASK_SIZE)
		abort();

	if (addr - TEXT < sizeof(text))
		memcpy(word, (char *)text + (addr - TEXT), sizeof(*word));
	else if (addr - STACK < sizeof(stack))
		*word = stack[(addr - STACK) / 4];
	else
		return false;
	return true;
}

#define SAMPLE_IN(index, mode)	RULE_AT(AT(index), mode, true)
#define SAMPLE(index)		SAMPLE_IN(index, 0)
#define CALL(index)		RULE_AT(AT(index), 0, false)

/* As indices into the text. */
static const char *callers(unsigned long pc, unsigned long lr)
{
	struct perf_callchain_entry_ctx ctx = { .entry = &chain, .max_stack = MAX_FRAMES };
	struct pt_regs regs = { pc, { [7] = STACK + 64, [13] = STACK, [14] = lr } };
	static char answer[MAX_FRAMES * 20];
	size_t used = 0;

	chain.nr = 0;
	process_walk(&regs, &ctx);

	answer[0] = '\0';
	for (unsigned int i = 0; i < chain.nr; i++)
		used += sprintf(answer + used, " %lu", (chain.ip[i] - TEXT) / 2);
	return answer + !!used;
}

#define CALLERS(index, lr)	callers(AT(index), AT(lr))

TEST(literal_after_a_call_is_no_return)
{
	THUMB(PUSH_R4_LR, LITERAL(4), OTHER, CALL_R3, POP_R4_R7_PC, 0);
	EXPECT_STREQ(CALL(4), "sp+8 *sp+4");
	EXPECT_STREQ(SAMPLE(2), "sp+8 *sp+4");
}

TEST(literal_before_a_function_is_no_prologue)
{
	THUMB(SUB_SP(448), 0, PUSH_R4_LR, CALL_R3, B(-1));
	EXPECT_STREQ(CALL(4), "sp+8 *sp+4");
}

TEST(entry_of_a_jump_table_is_no_prologue)
{
	THUMB(PUSH_R4_LR, SUB_SP(16), CBZ(8), GOTO_TABLE, 0xb500, CBZ(4), CALL_R3, GOTO_TABLE,
	      ADD_SP(16), POP_R4_PC);
	EXPECT_STREQ(CALL(8), "sp+24 *sp+20");
}

TEST(variadic_function_that_never_returns)
{
	THUMB(PUSH_ARGUMENTS, PUSH_R4_LR, SUB_SP(8), CALL_R3, B(-1));
	EXPECT_STREQ(CALL(4), "sp+32 *sp+12");
}

TEST(function_that_saves_no_return_address_has_no_rule)
{
	THUMB(PUSH_R4_LR, CALL_R3, POP_R4_PC, OTHER, CALL_R3, B(-1));
	EXPECT_STREQ(CALL(5), "none");
}

TEST(computed_goto)
{
	THUMB(PUSH_R4_LR, SUB_SP(16), GOTO_TABLE, OTHER, GOTO_TABLE, CALL_R3, GOTO_TABLE);
	EXPECT_STREQ(CALL(8), "sp+24 *sp+20");
	EXPECT_STREQ(SAMPLE(4), "sp+24 *sp+20");
}

TEST(thumb1_returns_through_a_low_register)
{
	THUMB(0xbc08, ADD_SP(16), BX(3));
	EXPECT_STREQ(SAMPLE(0), "sp+20 *sp+0");
	EXPECT_STREQ(SAMPLE(1), "sp+16 r3+0");
}

TEST(flags_settle_a_conditional_epilogue)
{
	THUMB(OTHER, ITT_EQ, ADD_SP(8), POP_R4_PC, ADD_SP(8), POP_R4_PC);
	EXPECT_STREQ(SAMPLE(0), "sp+16 *sp+12");
	EXPECT_STREQ(SAMPLE_IN(3, FLAG_Z | 0x08), "sp+8 *sp+4");
	EXPECT_STREQ(SAMPLE_IN(3, 0x08), "sp+16 *sp+12");
}

TEST(path_that_skips_a_conditional_tail_call)
{
	THUMB(PUSH_R4_LR, ITT_EQ, 0xe8bd, 0x4010, B(100), CALL_R3, B(-1));
	EXPECT_STREQ(CALL(6), "sp+8 *sp+4");
}

TEST(frame_register_is_set_before_the_return_address_is_stored)
{
	/* str r7, [sp, #-8]!; mov r7, sp; str lr, [sp, #4]; ...; mov sp, r7; pop {r7, pc} */
	THUMB(0xf84d, 0x7d08, 0x466f, 0xf8cd, 0xe004, CALL_R3, 0x46bd, 0xbd80);
	EXPECT_STREQ(SAMPLE(3), "sp+8 ra+0");
	EXPECT_STREQ(SAMPLE(5), "r7+8 *r7+4");
}

TEST(slot_is_used_again_after_a_tail_call)
{
	/* push {r7}; pop {r7}; and in the next function push {r7, lr} ... pop {r7, pc} */
	THUMB(0xb480, 0xbc80, B(1), 0xb580, CALL_R3, 0xbd80);
	EXPECT_STREQ(SAMPLE(0), "sp+0 ra+0");
}

TEST(push_for_ftrace_is_no_frame_that_a_jump_has_left)
{
	THUMB(PUSH_R4_LR, PUSH_LR, ADD_SP(4), B(2), OTHER, CALL_R3, POP_R4_PC);
	EXPECT_STREQ(SAMPLE(1), "sp+8 *sp+4");
	EXPECT_STREQ(SAMPLE(2), "sp+12 *sp+8");
}

TEST(helper_for_a_thumb1_switch)
{
	/* push {r1}; ...; add lr, r1; pop {r1} */
	THUMB(0xb402, MOVS(1, 4), 0x448e, 0xbc02, BX(14));
	EXPECT_STREQ(SAMPLE(1), "sp+4 ra+0");
	/* push {r0, r1}; ...; mov lr, r0; pop {r0, r1}; mov pc, lr */
	THUMB(0xb403, MOVS(0, 4), 0x4686, 0xbc03, 0x46f7);
	EXPECT_STREQ(SAMPLE(1), "sp+8 ra+0");
}

TEST(thumb1_jumps_far_by_a_call)
{
	/* mov pc, r3; and in a case 3000 bytes on, bl to that and then a literal */
	THUMB(PUSH_R4_LR, SUB_SP(16), 0x469f);
	memcpy(&text[1500], (u16[]){ 0xf7ff, 0xfa24 }, 4);
	EXPECT_STREQ(SAMPLE(1500), "sp+24 *sp+20");
	text[1501] = 0xfa00;
	EXPECT_STREQ(SAMPLE(1500), "none");
}

TEST(computed_jump_through_ip_is_a_veneer_only_after_a_literal)
{
	/* push {r4, lr}; add pc, pc, ip; nop; pop {r4, pc} */
	THUMB(ARM(0xe92d, 0x4010), ARM(0xe08f, 0xf00c), ARM(0xe1a0, 0x0000), ARM(0xe8bd, 0x8010));
	EXPECT_STREQ(RULE_AT(TEXT + 4, 0, true), "sp+8 *sp+4");
	/* ldr ip, [pc] */
	THUMB(ARM(0xe59f, 0xc000), ARM(0xe08f, 0xf00c), ARM(0xe1a0, 0x0000), ARM(0xe8bd, 0x8010));
	EXPECT_STREQ(RULE_AT(TEXT + 4, 0, true), "sp+0 ra+0");
}

TEST(landing_pad_has_the_frame_of_its_function)
{
	THUMB(PUSH_R4_LR, SUB_SP(8), CALL_R3, ADD_SP(8), POP_R4_PC, LOAD_SP(0, 4), CALL_R3, B(-1),
	      BX(14));
	stack[3] = AT(3);
	EXPECT_STREQ(CALLERS(8, 7), "7 3");
	EXPECT_STREQ(CALL(7), "none");
}

TEST(sample_in_a_long_run_builds_on_an_earlier_one)
{
	THUMB(PUSH_R4_LR, CALL_R3, POP_R4_PC);
	for (unsigned int i = 3; i < 2000; i++)
		text[i] = OTHER;
	text[2000] = BX(14);
	EXPECT_STREQ(CALLERS(10, 2), "2");
	EXPECT_STREQ(CALLERS(11, 2), "2");
	EXPECT_STREQ(CALLERS(3, 2), "2");
	EXPECT_EQ(process.searches, 0);
}

TEST(neighbours_share_a_rule_up_to_a_change_of_frame)
{
	THUMB(OTHER, PUSH_R4_LR, OTHER, OTHER, OTHER, OTHER, OTHER, ADD_SP(0), POP_R4_PC, CALL_R3,
	      B(-1), CALL_R3, B(-1));
	stack[1] = AT(10);
	EXPECT_STREQ(CALLERS(5, 12), "10");
	EXPECT_STREQ(CALLERS(4, 12), "10");
	for (unsigned int index = 2; index <= 7; index++) {
		EXPECT_STREQ(CALLERS(index, 12), "10");
		EXPECT_EQ(process.searches, 0);
	}
	EXPECT_STREQ(CALLERS(1, 12), "12");
}

TEST(rule_is_not_shared_across_its_slot)
{
	/* The code at 2 is also reached with nothing in the slot. */
	THUMB(OTHER, LOAD_SP(3, 4), OTHER, ADD_SP(8), BX(3), CALL_R3, B(-1));
	stack[1] = AT(6);
	EXPECT_STREQ(CALLERS(0, 0), "6");
	EXPECT_STREQ(CALLERS(1, 0), "6");
	EXPECT_STREQ(CALLERS(2, 0), "");
}

TEST(function_next_to_the_entry_code_is_not_the_root)
{
	THUMB(OTHER, CALL_R3, B(-1), PUSH_R4_LR, CALL_R3, POP_R4_PC, BX(14));
	process.first_sp = STACK + 16;
	stack[1] = AT(2);
	EXPECT_STREQ(CALLERS(6, 5), "5 2");
	EXPECT_EQ(process.stop, STOP_ROOT);

	/* Nor if it never returns. */
	text[5] = B(0);
	process_map_text(sizeof(text), RANGE_FIXED);
	EXPECT_STREQ(CALLERS(6, 5), "5 2");
}

TEST(start_of_a_thread_is_the_root)
{
	THUMB(CALL_R3, MOVS(7, 1), SVC, BX(14));
	stack[1] = AT(1);
	EXPECT_STREQ(CALLERS(3, 1), "1");
	EXPECT_EQ(process.stop, STOP_ROOT);
}

TEST(address_after_no_call_ends_the_chain)
{
	THUMB(PUSH_R4_LR, CALL_R3, OTHER, POP_R4_PC, BX(14));
	stack[1] = AT(3);
	EXPECT_STREQ(CALLERS(4, 2), "2");
	EXPECT_EQ(process.stop, STOP_BAD_FRAME);
}

TEST(rule_is_kept_for_one_text_only)
{
	THUMB(PUSH_R4_LR, CALL_R3, POP_R4_PC, BX(14));
	stack[1] = AT(2);
	EXPECT_STREQ(CALLERS(3, 2), "2 2");
	text[1] = OTHER;
	EXPECT_STREQ(CALLERS(3, 2), "2 2");
	EXPECT_EQ(process.searches, 0);
	process_map_text(sizeof(text), RANGE_FIXED);
	EXPECT_STREQ(CALLERS(3, 2), "");
}

TEST(second_walk_needs_no_task)
{
	THUMB(PUSH_R4_LR, CALL_R3, POP_R4_PC, BX(14));
	stack[1] = AT(2);
	EXPECT_STREQ(CALLERS(3, 2), "2 2");
	EXPECT_EQ(process.frames_at_once, 0);
	EXPECT_STREQ(CALLERS(3, 2), "2 2");
	EXPECT_EQ(process.frames_at_once, 2);
}

TEST(failed_search_is_not_repeated)
{
	THUMB(OTHER, B(0));
	EXPECT_STREQ(CALLERS(0, 0), "");
	EXPECT_STREQ(CALLERS(0, 0), "");
	EXPECT_EQ(process.searches, 0);
}

TEST(rule_for_checked_text_is_kept_until_its_code_changes)
{
	THUMB(PUSH_R4_LR, CALL_R3, POP_R4_PC, BX(14));
	process_map_text(sizeof(text), RANGE_CHECKED);
	stack[1] = AT(2);
	EXPECT_STREQ(CALLERS(3, 2), "2 2");
	EXPECT_STREQ(CALLERS(3, 2), "2 2");
	EXPECT_EQ(process.searches, 0);
	text[1] = OTHER;
	EXPECT_STREQ(CALLERS(3, 2), "");
}

TEST(rule_for_checked_text_depends_on_a_distant_epilogue)
{
	THUMB(PUSH_R4_LR, CALL_R3);
	for (unsigned int i = 2; i < 300; i++)
		text[i] = OTHER;
	text[300] = POP_R4_PC;
	process_map_text(sizeof(text), RANGE_CHECKED);
	stack[1] = AT(2);
	EXPECT_STREQ(CALLERS(100, 0), "2");
	text[300] = POP_R4_R7_PC;
	EXPECT_STREQ(CALLERS(100, 0), "");
}

TEST(walk_that_cannot_wait_learns_other_functions)
{
	THUMB(PUSH_R4_LR, CALL_R3, POP_R4_PC);
	memcpy(&text[1000], text, 3 * sizeof(*text));
	process.cannot_wait = true;
	stack[1] = AT(2);
	EXPECT_STREQ(CALLERS(1, 0), "2");
	stack[1] = AT(1002);
	EXPECT_STREQ(CALLERS(1001, 0), "1002");
	EXPECT_EQ(process.frames_at_once, 1);
}

TEST(return_probe_is_seen_through)
{
	THUMB(PUSH_R4_LR, CALL_R3, POP_R4_PC, BX(14));
	process.probed_return = AT(2);
	stack[1] = TRAMPOLINE;
	stack[3] = AT(2);
	EXPECT_STREQ(CALLERS(3, 2), "2 2 2");
}

TEST(random_memory_stays_within_bounds)
{
	static const u16 likely_halves[] = {
		PUSH_R4_LR, POP_R4_PC, CALL_R3, CALL_R3, SUB_SP(8), ADD_SP(8), CBZ(9), ITT_EQ,
		BX(14),
	};
	unsigned int frames = 0;

	srand(5);
	for (int round = 0; round < 30; round++) {
		process_map_text(sizeof(text), round % 3 ? RANGE_FIXED : RANGE_CHECKED);
		for (unsigned int i = 0; i < ARRAY_SIZE(text); i++) {
			text[i] = rand() % 2 ? likely_halves[rand() % ARRAY_SIZE(likely_halves)] :
					       rand();
			stack[i / 2] = (rand() % 4 ? TEXT : STACK) + rand() % sizeof(text);
		}
		for (unsigned int i = 0; i < sizeof(text); i += 3) {
			callers(TEXT + i, stack[i / 4]);
			frames += chain.nr;
			for (unsigned int n = 0; n < chain.nr; n++)
				ASSERT_LT(chain.ip[n] - TEXT, sizeof(text));
		}
	}
	EXPECT_GT(frames, 500);
}

TEST_HARNESS_MAIN
