// SPDX-License-Identifier: GPL-2.0
/* LoongArch rules and user walks on code that is made up to mislead them, and on random memory. */
#include <stdlib.h>

#include "frame_pointer.h"
#include "kselftest_harness.h"
#include "rules.h"

#define TEXT			0x120000000UL
#define STACK			0x7fff00000000UL
#define LIMIT			0x800000000000UL
#define AT(index)		(TEXT + 4 * (index))

enum { RA = 1, SP = 3, T0 = 12, T1 = 13, FP = 22 };

#define IMM12(op, rd, rj, n)	((op) << 22 | ((n) & 0xfff) << 10 | (rj) << 5 | (rd))
#define ADDI(rd, rj, n)		IMM12(0x0b, rd, rj, n)
#define ORI(rd, rj, n)		IMM12(0x0e, rd, rj, n)
#define LD(reg, n)		IMM12(0xa3, reg, SP, n)
#define ST(reg, n)		IMM12(0xa7, reg, SP, n)
#define LU12I(rd, n)		(0x0a << 25 | ((n) & 0xfffff) << 5 | (rd))
#define REGS(op, rd, rj, rk)	((op) << 15 | (rk) << 10 | (rj) << 5 | (rd))
#define MOVE(rd, rj)		REGS(0x2a, rd, rj, 0)
#define ADD_SP(rk)		REGS(0x21, SP, SP, rk)
#define JIRL(rd, rj)		(0x13 << 26 | (rj) << 5 | (rd))
#define JR(reg)			JIRL(0, reg)
#define BNEZ(words)		(0x11 << 26 | (words) << 10 | 4 << 5)
#define BL			(0x15 << 26)
#define BREAK			0x002a000c
#define OTHER			ORI(4, 4, 1)

#define WORDS(...)		__VA_ARGS__
#define PROLOGUE		WORDS(ADDI(SP, SP, -16), ST(FP, 0), ST(RA, 8), ADDI(FP, SP, 16))
#define EPILOGUE		WORDS(LD(RA, 8), LD(FP, 0), ADDI(SP, SP, 16))

static u32 text[512];
static u64 stack[512];
static struct stack_hint hints[STACK_HINTS];
static struct perf_callchain_entry chain;

bool read_memory(unsigned long addr, u32 *word)
{
	if ((addr & 3) || addr >= LIMIT)
		abort();

	if (addr - TEXT < sizeof(text))
		*word = text[(addr - TEXT) / 4];
	else if (addr - STACK < sizeof(stack))
		memcpy(word, (char *)stack + (addr - STACK), sizeof(*word));
	else
		return false;
	return true;
}

unsigned long stack_walk_untrace_user(struct stack_walk *walk)
{
	return 0;
}

#define SAMPLE(index)	rule_of(walk_at(AT(index), true, TEXT, sizeof(text)), 0)
#define CALL(index)	rule_of(walk_at(AT(index), false, TEXT, sizeof(text)), 0)

/* The callers, as indices into the text. The frame register is at the first record. */
static const char *callers(unsigned int index, unsigned long ra)
{
	struct perf_callchain_entry_ctx ctx = { .entry = &chain, .max_stack = MAX_FRAMES };
	struct la_user_walk user = { .walk = walk_at(AT(index), true, 0, LIMIT) };
	static char answer[MAX_FRAMES * 20];
	size_t used = 0;

	user.walk.sp = STACK;
	user.walk.fp = STACK + 16;
	user.walk.lr = ra;
	user.walk.hints = hints;
	chain.nr = 0;
	la_walk_frame_pointers(&user, &ctx);

	answer[0] = '\0';
	for (unsigned int i = 0; i < chain.nr; i++)
		used += sprintf(answer + used, " %lu", (chain.ip[i] - TEXT) / 4);
	return answer + !!used;
}

static void record(unsigned int n, unsigned int returns_to)
{
	stack[2 * n] = STACK + 16 * (n + 2);
	stack[2 * n + 1] = AT(returns_to);
}

TEST(frame_too_large_for_one_instruction)
{
	CODE(ADDI(SP, SP, -2032), ST(RA, 2024), LU12I(T1, -17), ORI(T1, T1, 0x800), ADD_SP(T1), BL,
	     LU12I(T1, 16), OTHER, ORI(T1, T1, 0x800), ADD_SP(T1), LD(RA, 2024), ADDI(SP, SP, 2032),
	     JR(RA));
	EXPECT_STREQ(SAMPLE(0), "sp+0 ra+0");
	EXPECT_STREQ(SAMPLE(4), "sp+2032 *sp+2024");
	EXPECT_STREQ(CALL(6), "sp+69616 *sp+69608");
	EXPECT_STREQ(SAMPLE(9), "sp+69616 *sp+69608");
}

TEST(tracer_returns_through_t0)
{
	CODE(BL, LD(RA, 8), LD(T0, 264), ADDI(SP, SP, 320), JR(T0));
	EXPECT_STREQ(CALL(1), "sp+320 *sp+264");
	EXPECT_STREQ(SAMPLE(4), "sp+0 r12+0");
	CODE(BL, LD(RA, 24), LD(T0, 8), ADDI(SP, SP, 32), JR(T0));
	EXPECT_STREQ(CALL(1), "sp+32 *sp+24");
	CODE(MOVE(T0, RA), BL, JR(RA));
	EXPECT_STREQ(SAMPLE(0), "sp+0 ra+0");
}

TEST(slot_that_the_tracer_has_yet_to_fill_is_not_read)
{
	struct stack_walk walk = walk_at(AT(1), true, TEXT, sizeof(text));
	struct frame_rule rule;

	CODE(ADDI(SP, SP, -320), ST(T0, 8), ST(RA, 264), BL,
	     LD(RA, 8), LD(T0, 264), ADDI(SP, SP, 320), JR(T0));
	frame_find_rule(&walk, LA_CODE, &rule);
	EXPECT_STREQ(describe(&rule, 0), "sp+320 ra+0");
	EXPECT_TRUE(frame_same_value(rule.ra, frame_register(T0)));
}

TEST(plt_stub_is_a_tail_call)
{
	CODE(OTHER, JIRL(T1, 15));
	EXPECT_STREQ(SAMPLE(0), "sp+0 ra+0");
}

TEST(each_instruction_of_a_function_and_its_leaf)
{
	CODE(PROLOGUE, BL, EPILOGUE, JR(RA), PROLOGUE, BL, EPILOGUE, JR(RA), OTHER, JR(RA));
	record(0, 5);
	record(1, 5);
	EXPECT_STREQ(callers(18, AT(14)), "14 5 5");
	EXPECT_STREQ(callers(9, AT(5)), "5 5 5");
	EXPECT_STREQ(callers(13, 0), "5 5");
	EXPECT_STREQ(callers(14, AT(14)), "5 5");
	EXPECT_STREQ(callers(17, AT(5)), "5 5 5");
}

TEST(switch_is_told_from_a_tail_call)
{
	CODE(PROLOGUE, BL, EPILOGUE, JR(RA), PROLOGUE, BL, OTHER, JR(T0), EPILOGUE, OTHER, JR(T0));
	record(0, 5);
	record(1, 5);
	EXPECT_STREQ(callers(15, AT(14)), "5 5");
	EXPECT_STREQ(callers(15, AT(5)), "5 5");
	record(0, 14);
	EXPECT_STREQ(callers(19, AT(5)), "5 14 5");
}

TEST(switch_ahead_of_the_prologue)
{
	CODE(PROLOGUE, BL, EPILOGUE, JR(RA), BNEZ(3), OTHER, JR(T0),
	     PROLOGUE, BL, EPILOGUE, JR(RA));
	record(0, 17);
	record(1, 1);
	EXPECT_STREQ(callers(10, AT(5)), "5 17");
}

TEST(probe_on_a_prologue)
{
	CODE(PROLOGUE, BL, EPILOGUE, JR(RA), OTHER, JR(RA));
	text[0] = BREAK;
	record(0, 5);
	record(1, 1);
	EXPECT_STREQ(callers(9, AT(5)), "5 5");
}

TEST(caller_without_a_record_ends_the_chain)
{
	CODE(PROLOGUE, BL, EPILOGUE, JR(RA), ADDI(SP, SP, -16), ST(RA, 8), BL);
	record(0, 12);
	record(1, 5);
	EXPECT_STREQ(callers(5, 0), "12");
}

TEST(hint_for_replaced_code_is_not_used)
{
	CODE(PROLOGUE, BL, BL);
	record(0, 5);
	record(1, 5);
	record(2, 5);
	EXPECT_STREQ(callers(5, 0), "5 5 5");
	text[4] = OTHER;
	EXPECT_STREQ(callers(5, 0), "");
}

TEST(random_memory_stays_within_bounds)
{
	static const u32 likely_words[] = {
		PROLOGUE, EPILOGUE, JR(RA), JR(T0), BL, BL, BNEZ(5), LU12I(T1, 3), ADD_SP(T1),
	};
	unsigned int frames = 0;

	srand(4);
	for (int round = 0; round < 200; round++) {
		for (unsigned int i = 0; i < ARRAY_SIZE(text); i++) {
			text[i] = rand() % 3 ? likely_words[rand() % ARRAY_SIZE(likely_words)] :
					       (u32)rand() << 16 ^ rand();
			stack[i] = (rand() % 2 ? TEXT : STACK) + rand() % 1024 * 4;
		}
		for (unsigned int i = 0; i < ARRAY_SIZE(text); i++) {
			callers(i, AT(rand() % ARRAY_SIZE(text)));
			frames += chain.nr;
			for (unsigned int n = 0; n < chain.nr; n++)
				ASSERT_GE(chain.ip[n], TEXT);
		}
	}
	EXPECT_GT(frames, 1000);
}

TEST_HARNESS_MAIN
