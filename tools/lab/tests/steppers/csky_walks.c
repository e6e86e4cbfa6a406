// SPDX-License-Identifier: GPL-2.0
/* C-SKY's rules, and its walk by the records of -mbacktrace, on made-up and on random code. */
#include <stdlib.h>

#include "frame_pointer.h"
#include "kselftest_harness.h"
#include "rules.h"

#define TEXT		0x8000UL
#define STACK		0x7f000000UL
#define LIMIT		0x7fff0000UL
#define AT(index)	(TEXT + 2 * (index))

#define HALVES(...)	__VA_ARGS__
#define PUSH_R4_LR	0x14d1
#define POP_R4_LR	0x1491
#define ADD_SP(n)	(0x1400 | (n) / 4)
#define SUB_SP(n)	(0x1420 | (n) / 4)
#define MOV(to, from)	(0x6c03 | (to) << 6 | (from) << 2)
#define ST(reg, n)	HALVES(0xdc0e | (reg) << 5, 0x2000 | (n) / 4)
#define LD(reg, n)	HALVES(0xd80e | (reg) << 5, 0x2000 | (n) / 4)
#define LRW(n)		(0x1060 | (n) / 4)
#define JSR_R3		0x7bcd
#define JMP(reg)	(0x7800 | (reg) << 2)
#define BR(halves)	(0x0400 | ((halves) & 0x3ff))
#define OTHER		0x3001

/* Six halves each */
#define PROLOGUE	HALVES(SUB_SP(8), ST(15, 4), ST(8, 0), MOV(8, 14))
#define EPILOGUE	HALVES(MOV(14, 8), LD(15, 4), LD(8, 0), ADD_SP(8))

static u16 text[1024];
static u32 stack[512];
static struct stack_hint hints[STACK_HINTS];
static struct perf_callchain_entry chain;

#define CSKY(...) do {					\
	const u16 __halves[] = { __VA_ARGS__ };		\
							\
	memset(text, 0, sizeof(text));			\
	memcpy(text, __halves, sizeof(__halves));	\
} while (0)

bool read_memory(unsigned long addr, u32 *word)
{
	if ((addr & 3) || addr >= LIMIT)
		abort();

	if (addr - TEXT < sizeof(text))
		memcpy(word, (char *)text + (addr - TEXT), sizeof(*word));
	else if (addr - STACK < sizeof(stack))
		*word = stack[(addr - STACK) / 4];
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

/* The callers, as indices into the text. sp and r8 are at the first record. */
static const char *callers(unsigned int index, unsigned long lr)
{
	struct perf_callchain_entry_ctx ctx = { .entry = &chain, .max_stack = MAX_FRAMES };
	struct csky_user_walk user = { .walk = walk_at(AT(index), true, 0, LIMIT) };
	static char answer[MAX_FRAMES * 22];
	size_t used = 0;

	user.walk.sp = STACK;
	user.walk.fp = STACK;
	user.walk.lr = lr;
	user.walk.hints = hints;
	chain.nr = 0;
	csky_walk_frame_pointers(&user, &ctx);

	answer[0] = '\0';
	for (unsigned int i = 0; i < chain.nr; i++)
		used += sprintf(answer + used, " %lu", (chain.ip[i] - TEXT) / 2);
	return answer + !!used;
}

static void record(unsigned int number, unsigned int returns_to)
{
	stack[2 * number] = STACK + 8 * (number + 1);
	stack[2 * number + 1] = AT(returns_to);
}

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

TEST(leaf_has_its_caller_in_the_link_register)
{
	CSKY(PROLOGUE, JSR_R3, EPILOGUE, JMP(15), OTHER, JMP(15));
	record(0, 7);
	EXPECT_STREQ(callers(14, AT(7)), "7 7");
}

TEST(link_register_is_not_trusted_after_a_call)
{
	CSKY(PROLOGUE, JSR_R3, JSR_R3, EPILOGUE, JMP(15));
	record(0, 8);
	EXPECT_STREQ(callers(8, AT(7)), "8");
}

TEST(caller_with_no_record_ends_the_chain)
{
	CSKY(PROLOGUE, JSR_R3, EPILOGUE, JMP(15), PUSH_R4_LR, JSR_R3, POP_R4_LR);
	record(0, 7);
	record(1, 16);
	record(2, 7);
	EXPECT_STREQ(callers(7, 0), "7 16");
	EXPECT_STREQ(callers(7, 0), "7 16");
}

TEST(record_that_leads_to_itself_ends_the_chain)
{
	CSKY(PROLOGUE, JSR_R3, EPILOGUE, JMP(15));
	record(0, 7);
	stack[0] = STACK;
	EXPECT_STREQ(callers(7, 0), "7");
}

TEST(hint_is_dropped_when_the_code_changes)
{
	CSKY(PROLOGUE, JSR_R3, EPILOGUE, JMP(15));
	record(0, 7);
	record(1, 7);
	EXPECT_STREQ(callers(7, 0), "7 7");
	text[6] = OTHER;
	EXPECT_STREQ(callers(7, 0), "");
}

TEST(random_memory_stays_within_bounds)
{
	static const u16 likely_halves[] = {
		PUSH_R4_LR, POP_R4_LR, JSR_R3, JSR_R3, SUB_SP(8), ADD_SP(8), MOV(14, 8), JMP(15),
		BR(9),
	};
	unsigned int frames = 0;

	srand(6);
	for (int round = 0; round < 40; round++) {
		for (unsigned int i = 0; i < ARRAY_SIZE(text); i++) {
			text[i] = rand() % 2 ? likely_halves[rand() % ARRAY_SIZE(likely_halves)] :
					       rand();
			stack[i / 2] = (i % 3 ? TEXT : STACK) + rand() % sizeof(text);
		}
		for (unsigned int i = 0; i < ARRAY_SIZE(text); i++) {
			callers(i, stack[i / 2]);
			frames += chain.nr;
			for (unsigned int n = 0; n < chain.nr; n++)
				ASSERT_GE(chain.ip[n], TEXT);
		}
	}
	EXPECT_GT(frames, 200);
}

TEST_HARNESS_MAIN
