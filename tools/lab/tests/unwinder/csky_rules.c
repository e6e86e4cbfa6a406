// SPDX-License-Identifier: GPL-2.0
/* C-SKY's rules on code that is made up to mislead them. */
#include "kselftest_harness.h"
#include "rules.h"

#define TEXT		0x8000UL
#define AT(index)	(TEXT + 2 * (index))

#define PUSH_R4_LR	0x14d1
#define POP_R4_LR	0x1491
#define ADD_SP(n)	(0x1400 | (n) / 4)
#define SUB_SP(n)	(0x1420 | (n) / 4)
#define LRW(n)		(0x1060 | (n) / 4)
#define JSR_R3		0x7bcd
#define OTHER		0x3001

static u16 text[1024];
static struct frame_rule rule;

#define CSKY(...) do {					\
	const u16 __halves[] = { __VA_ARGS__ };		\
							\
	memset(text, 0, sizeof(text));			\
	memcpy(text, __halves, sizeof(__halves));	\
} while (0)

bool read_memory(unsigned long addr, u32 *word)
{
	memcpy(word, (char *)text + (addr - TEXT), sizeof(*word));
	return true;
}

#define SAMPLE(index)	RULE_AT(AT(index), 0, true)
#define CALL(index)	RULE_AT(AT(index), 0, false)

TEST(pop_returns)
{
	CSKY(PUSH_R4_LR, SUB_SP(16), JSR_R3, ADD_SP(16), POP_R4_LR);
	EXPECT_STREQ(SAMPLE(0), "sp+0 ra+0");
	EXPECT_STREQ(CALL(3), "sp+24 *sp+20");
	EXPECT_STREQ(SAMPLE(4), "sp+8 *sp+4");
}

TEST(literal_after_a_call_is_no_return)
{
	CSKY(PUSH_R4_LR, LRW(8), OTHER, JSR_R3, 0x1495, 0);
	EXPECT_STREQ(CALL(4), "sp+8 *sp+4");
}

TEST(half_of_an_instruction_makes_no_literal_of_a_prologue)
{
	/*
	 * The first function has its literal beyond the second, and a movi whose second half
	 * seems to load the second's prologue.
	 */
	CSKY(0x14d3, LRW(24), 0xea03, LRW(8), JSR_R3, 0x1493, PUSH_R4_LR, 0x0020, OTHER, JSR_R3,
	     POP_R4_LR, 0, 0x1234, 0);
	EXPECT_STREQ(CALL(10), "sp+8 *sp+4");
}

TEST(size_of_a_large_frame_is_built_by_bseti)
{
	/* movi r3, 16; bseti r3, 16; addu sp, r3 */
	CSKY(JSR_R3, 0x3310, 0x3bb0, 0x638c, POP_R4_LR);
	EXPECT_STREQ(CALL(1), "sp+65560 *sp+65556");
}

TEST(function_that_exits_keeps_its_own_prologue)
{
	/* The one before has its literal beyond this one, which ends in movi r7, 93; trap 0. */
	CSKY(0x14d3, LRW(24), JSR_R3, 0x1493, PUSH_R4_LR, JSR_R3, JSR_R3, 0x375d, 0xc000, 0x2020);
	EXPECT_STREQ(CALL(6), "sp+8 *sp+4");
}

TEST(plt_stub_is_a_tail_call)
{
	/* ld.w r12, (r28, 8); movi r13, 0; jmp r12 */
	CSKY(0xd99c, 0x2002, 0xea0d, 0, 0xe8cc, 0, POP_R4_LR);
	EXPECT_STREQ(SAMPLE(0), "sp+0 ra+0");
}

TEST_HARNESS_MAIN
