// SPDX-License-Identifier: GPL-2.0
/* The MIPS rule on code that is made up to mislead it, and on random code. */
#include <stdlib.h>

#include "decode.h"
#include "kselftest_harness.h"
#include "rules.h"

#define TEXT			0x80100000UL

#define IMM(major, rs, rt, n)	((u32)(major) << 26 | (rs) << 21 | (rt) << 16 | ((n) & 0xffff))
#define NOP			0
#define ADD_SP(n)		IMM(0x09, 29, 29, n)
#define SW(reg, n)		IMM(0x2b, 29, reg, n)
#define LW(reg, n)		IMM(0x23, 29, reg, n)
#define MOVE(to, from)		IMM(0, from, 0, (to) << 11 | 0x25)
#define SUB_SP			IMM(0, 29, 2, 29 << 11 | 0x23)
#define JR(reg)			IMM(0, reg, 0, 0x08)
#define JALR(reg)		IMM(0, reg, 0, 31 << 11 | 0x09)
#define JAL			IMM(0x03, 0, 0, 0)
#define J(index)		(0x02 << 26 | ((TEXT / 4 + (index)) & 0x3ffffff))
#define BNEZ(words)		IMM(0x05, 4, 0, (words) - 1)
#define BNEZL(words)		IMM(0x15, 4, 0, (words) - 1)
#define BBIT0(words)		IMM(0x32, 4, 0, (words) - 1)
#define B(words)		IMM(0x04, 0, 0, (words) - 1)
#define BREAK			0x0000000d
#define TRAP			0x00000034
#define PROBE			0x0203000d

static u32 text[512], probed;
static struct frame_rule rule;

bool read_memory(unsigned long addr, u32 *word)
{
	*word = text[(addr - TEXT) / 4];
	return true;
}

static bool read_under_probe(struct frame_text *text, unsigned long addr)
{
	move_window(text, addr);
	if (text->under_breakpoint && *text->window == PROBE)
		text->window = &probed;
	return true;
}

static const char *rule_for(unsigned int index, bool interrupted, unsigned int mode)
{
	struct frame_analysis analysis = analysis_of(TEXT, sizeof(text));

	analysis.text.move_window = read_under_probe;
	return rule_of(analysis, TEXT + 4 * index, mode, interrupted, &rule);
}

#define SAMPLE(index)	rule_for(index, true, 0)
#define CALL(index)	rule_for(index, false, 0)

TEST(large_function_with_a_branch_into_the_next_leaf)
{
	const u32 end[] = { BNEZ(5), NOP, LW(31, 28), JR(31), ADD_SP(32), JR(31), NOP };

	CODE(ADD_SP(-32), SW(31, 28));
	memcpy(&text[100], end, sizeof(end));
	EXPECT_STREQ(SAMPLE(2), "sp+32 *sp+28");
}

TEST(each_instruction_around_an_early_exit)
{
	CODE(BNEZ(4), NOP, JR(31), NOP, ADD_SP(-32), SW(31, 28), JAL, NOP, LW(31, 28), JR(31),
	     ADD_SP(32));
	EXPECT_STREQ(SAMPLE(0), "sp+0 ra+0");
	EXPECT_STREQ(SAMPLE(4), "sp+0 ra+0");
	EXPECT_STREQ(SAMPLE(5), "sp+32 ra+0");
	EXPECT_STREQ(SAMPLE(6), "sp+32 *sp+28");
	EXPECT_STREQ(CALL(8), "sp+32 *sp+28");
	EXPECT_STREQ(SAMPLE(9), "sp+32 ra+0");
}

TEST(switch_that_makes_its_frame_after_the_test_for_its_default)
{
	CODE(BNEZ(6), NOP, ADD_SP(-48), SW(31, 44), JR(2), NOP, JR(31), NOP);
	EXPECT_STREQ(SAMPLE(3), "sp+48 ra+0");
	EXPECT_STREQ(SAMPLE(4), "sp+48 *sp+44");
}

TEST(next_function_is_not_taken_for_the_end_of_this_one)
{
	CODE(ADD_SP(-24), SW(31, 20), JAL, NOP,
	     ADD_SP(-64), SW(31, 60), JAL, NOP, LW(31, 60), JR(31), ADD_SP(64));
	EXPECT_STREQ(CALL(4), "sp+24 *sp+20");
	EXPECT_STREQ(SAMPLE(1), "sp+24 ra+0");
}

TEST(unreachable_code_is_not_followed_into_the_next_function)
{
	CODE(LW(31, 20), JR(31), ADD_SP(24), BNEZ(-3), NOP, ADD_SP(-64), JR(31), ADD_SP(64));
	EXPECT_STREQ(SAMPLE(3), "sp+24 *sp+20");
	CODE(ADD_SP(-24), SW(31, 20), BNEZ(5), NOP, JAL, NOP, BREAK,
	     ADD_SP(-64), JR(31), ADD_SP(64));
	EXPECT_STREQ(SAMPLE(2), "sp+24 *sp+20");
	CODE(NOP, TRAP, JR(31), NOP);
	EXPECT_STREQ(SAMPLE(0), "none");
}

TEST(last_function_is_not_taken_for_the_start_of_this_one)
{
	CODE(ADD_SP(-64), SW(31, 60), LW(31, 60), JR(31), ADD_SP(64),
	     B(6), NOP, JAL, NOP, BREAK, NOP, ADD_SP(-24), SW(31, 20), B(-6), NOP);
	EXPECT_STREQ(CALL(9), "sp+24 *sp+20");
}

TEST(tail_call_ends_the_search)
{
	CODE(SW(31, 76), JAL, NOP, LW(31, 76), J(6), ADD_SP(80),
	     ADD_SP(-32), SW(31, 28), JAL, NOP, LW(31, 28), JR(31), ADD_SP(32));
	EXPECT_STREQ(SAMPLE(0), "sp+80 ra+0");
}

TEST(next_function_does_not_move_a_saved_register)
{
	CODE(LW(30, 16), J(3), ADD_SP(32),
	     ADD_SP(-32), SW(31, 28), SW(30, 24), JAL, NOP, LW(31, 28), LW(30, 24), JR(31),
	     ADD_SP(32));
	SAMPLE(0);
	EXPECT_STREQ(describe(&rule, 1), "sp+32 ra+0 *sp+16");
}

TEST(alloca)
{
	CODE(ADD_SP(-32), SW(31, 28), SW(30, 24), MOVE(30, 29), SUB_SP, JAL, NOP,
	     MOVE(29, 30), LW(31, 28), LW(30, 24), JR(31), ADD_SP(32));
	EXPECT_STREQ(SAMPLE(3), "sp+32 *sp+28");
	EXPECT_STREQ(CALL(7), "fp+32 *fp+28");
}

TEST(switch_is_no_tail_call)
{
	CODE(ADD_SP(-16), JR(2), NOP, JR(25), ADD_SP(16));
	EXPECT_STREQ(SAMPLE(1), "sp+16 ra+0");
	EXPECT_STREQ(SAMPLE(3), "sp+16 ra+0");
}

TEST(likely_branch_runs_its_slot_only_if_taken)
{
	CODE(BNEZL(4), ADD_SP(8), JR(31), ADD_SP(8), JR(31), NOP);
	EXPECT_STREQ(SAMPLE(0), "sp+8 ra+0");
}

TEST(octeon_bit_test_is_a_branch)
{
	CODE(BBIT0(3), NOP, BREAK, JR(31), NOP);
	EXPECT_STREQ(rule_for(0, true, MIPS_MODE_OCTEON), "sp+0 ra+0");
	EXPECT_STREQ(SAMPLE(0), "none");
}

TEST(mcount_leaves_ra_and_sp_alone)
{
	CODE(MOVE(1, 31), MOVE(12, 0), JAL, ADD_SP(-8), JR(31), NOP);
	EXPECT_STREQ(SAMPLE(0), "sp+0 ra+0");
}

TEST(mcount_frees_what_is_allocated_before_its_call)
{
	CODE(MOVE(1, 31), ADD_SP(-8), IMM(0x23, 28, 25, 16), JAL, NOP, JR(31), NOP);
	EXPECT_STREQ(SAMPLE(0), "sp+0 ra+0");
	EXPECT_STREQ(SAMPLE(2), "sp+8 ra+0");
}

TEST(mcount_gives_back_the_old_ra)
{
	CODE(JAL, NOP, LW(31, 148), LW(1, 28), ADD_SP(176), JR(31), MOVE(31, 1));
	EXPECT_STREQ(CALL(2), "sp+176 *sp+148");
	EXPECT_TRUE(frame_same_value(rule.extra, frame_value(FRAME_SLOT, FRAME_SP, 28)));
}

TEST(call_through_a_register_comes_back)
{
	CODE(ADD_SP(-32), SW(31, 28), JALR(25), NOP, LW(31, 28), JR(31), ADD_SP(32));
	EXPECT_STREQ(SAMPLE(2), "sp+32 *sp+28");
	EXPECT_STREQ(CALL(4), "sp+32 *sp+28");
}

#define LOAD_RESOLVER	IMM(0x23, 28, 25, -32752)
#define LI_T8		IMM(0x09, 0, 24, 12)
#define LUI_T8		IMM(0x0f, 0, 24, 1)

TEST(stub_for_lazy_binding_returns_through_t7)
{
	CODE(LOAD_RESOLVER, MOVE(15, 31), JALR(25), LI_T8,
	     LOAD_RESOLVER, MOVE(15, 31), LUI_T8, JALR(25), LI_T8);
	EXPECT_STREQ(SAMPLE(0), "sp+0 ra+0");
	EXPECT_STREQ(SAMPLE(4), "sp+0 ra+0");
	/* After an interrupt in the delay slot, ra has been overwritten already. */
	SAMPLE(2);
	EXPECT_TRUE(frame_same_value(rule.pc, frame_register(15)));
	SAMPLE(7);
	EXPECT_TRUE(frame_same_value(rule.pc, frame_register(15)));
}

TEST(return_address_passed_as_an_argument_is_no_stub)
{
	CODE(ADD_SP(-32), SW(31, 28), IMM(0x23, 28, 25, -32700), MOVE(15, 31), JALR(25), SW(15, 16),
	     LW(31, 28), JR(31), ADD_SP(32));
	EXPECT_STREQ(SAMPLE(2), "sp+32 *sp+28");
}

TEST(probe_is_seen_through)
{
	CODE(PROBE, SW(31, 20), JAL, NOP, LW(31, 20), JR(31), ADD_SP(24));
	probed = ADD_SP(-24);
	EXPECT_STREQ(SAMPLE(0), "sp+0 ra+0");
}

/* Two MIPS16e instructions, as a little-endian CPU loads them. */
#define PAIR(first, second)	((u32)(second) << 16 | (first))
#define RULE16(half, interrupted) RULE_AT(TEXT + 2 * (half) + 1, MIPS_MODE_16, interrupted)

TEST(mips16_extended_save_and_restore)
{
	/* save 136, ra, s0-s2; jalrc v0; restore; jrc ra */
	CODE(PAIR(0xf110, 0x64f1), PAIR(0xeac0, 0xf110), PAIR(0x6471, 0xe8a0));
	EXPECT_STREQ(RULE16(0, true), "sp+0 ra+0");
	EXPECT_STREQ(RULE16(3, false), "sp+136 *sp+132");
	/* The same, with a loop in place of the epilogue */
	CODE(PAIR(0xf110, 0x64f1), PAIR(0xeac0, 0x17fe));
	EXPECT_STREQ(RULE16(3, false), "sp+136 *sp+132");
}

TEST(micromips_gets_no_rule)
{
	CODE(PAIR(0xe8a0, 0xe8a0));
	EXPECT_STREQ(RULE16(0, true), "sp+0 ra+0");
	EXPECT_STREQ(RULE_AT(TEXT + 1, 0, true), "none");
}

TEST(random_code_stays_within_bounds)
{
	static const u32 likely_words[] = {
		ADD_SP(-32), ADD_SP(32), SW(31, 28), LW(31, 28), JR(31), JAL, BNEZ(5), BNEZ(-9),
		MOVE(30, 29), MOVE(29, 30), B(7),
	};
	unsigned int found = 0;

	srand(3);
	for (int round = 0; round < 200; round++) {
		for (unsigned int i = 0; i < ARRAY_SIZE(text); i++)
			text[i] = rand() % 3 ? (u32)rand() << 16 ^ rand() :
					       likely_words[rand() % ARRAY_SIZE(likely_words)];
		for (unsigned int i = 0; i < ARRAY_SIZE(text); i++) {
			const char *answer = rule_for(i, i & 1, round % 8);

			/* The caller's stack never lies below this one. */
			ASSERT_NE(strncmp(answer, "sp+-", 4), 0);
			found += answer[0] == 's';
		}
	}
	EXPECT_GT(found, 1000);
}

TEST_HARNESS_MAIN
