// SPDX-License-Identifier: GPL-2.0
/* Whole walks over made-up memory: what real programs seldom or never do. */
#include <stdlib.h>
#include <string.h>

#include "frame_pointer.h"
#include "kselftest_harness.h"

#define PAGE		4096UL
#define TEXT		0x10000
#define TEXT_PAGES	4
#define STACK		0xb0000000
#define TRAMPOLINE	0xbe000000

#define PUSH_FP_LR	0xe92d4800
#define PUSH_R4_LR	0xe92d4010
#define GCC_SET_FP	0xe28db004
#define CLANG_SET_FP	0xe1a0b00d
#define NOP		0xe1a00000
#define BL		0xeb000000
#define POP_FP_PC	0xe8bd8800
#define BRANCH_BACK	0xeafffffd

static u32 text[TEXT_PAGES * PAGE / 4], stack[PAGE];
static struct stack_hint hints[STACK_HINTS];
static unsigned long absent_pages, reads, probed_return;

bool read_memory(unsigned long addr, u32 *word)
{
	if ((addr & 3) || addr >= 0xbf000000)
		abort();

	reads++;
	if (addr - TEXT < sizeof(text) && !(absent_pages >> (addr - TEXT) / PAGE & 1))
		*word = text[(addr - TEXT) / 4];
	else if (addr - STACK < sizeof(stack))
		*word = stack[(addr - STACK) / 4];
	else if (addr - (TRAMPOLINE - 8) < 16)
		*word = NOP;
	else
		return false;
	return true;
}

unsigned long stack_walk_untrace_user(struct stack_walk *walk)
{
	if (walk->pc != TRAMPOLINE)
		return 0;

	walk->pc = probed_return;
	return TRAMPOLINE;
}

static struct perf_callchain_entry chain;

static unsigned int walk_from(unsigned long pc, unsigned long fp, unsigned long lr)
{
	struct perf_callchain_entry_ctx ctx = { .entry = &chain, .max_stack = MAX_FRAMES };
	struct arm_user_walk user = {
		.walk = {
			.pc = pc, .sp = STACK, .fp = fp, .lr = lr, .interrupted = true,
			.budget = STACK_WALK_BUDGET, .limit = 0xbf000000, .hints = hints,
			.text_start = TEXT, .text_end = TEXT + sizeof(text),
			.mmap_start = 0x40000000,
		},
	};

	chain.nr = 0;
	reads = 0;
	arm_walk_frame_pointers(&user, &ctx);
	return chain.nr;
}

/* Function n has page n to itself, and is called by function n + 1. */
#define CODE(n)		(&text[(n) * PAGE / 4])
#define BODY(n)		(TEXT + (n) * PAGE + 8)
#define RETURN_INTO(n)	(TEXT + (n) * PAGE + 16)
#define FRAME(n)	(STACK + 64 * (n) + 36)
#define RETURN_SLOT(n)	stack[(FRAME(n) - STACK) / 4]
#define LINK_SLOT(n)	stack[(FRAME(n) - STACK) / 4 - 1]

FIXTURE(gcc) {};

FIXTURE_SETUP(gcc)
{
	const u32 function[] = { PUSH_FP_LR, GCC_SET_FP, NOP, BL, POP_FP_PC };

	for (int n = 0; n < TEXT_PAGES; n++) {
		memcpy(CODE(n), function, sizeof(function));
		if (n < TEXT_PAGES - 1) {
			RETURN_SLOT(n) = RETURN_INTO(n + 1);
			LINK_SLOT(n) = FRAME(n + 1);
		}
	}
}

FIXTURE_TEARDOWN(gcc)
{
}

static unsigned int callers(void)
{
	return walk_from(BODY(0), FRAME(0), 0);
}

TEST_F(gcc, whole_chain)
{
	ASSERT_EQ(callers(), 3);
	for (int n = 0; n < 3; n++)
		EXPECT_EQ(chain.ip[n], RETURN_INTO(n + 1));
}

TEST_F(gcc, a_known_frame_takes_four_reads)
{
	unsigned long shallow, deep;

	callers();
	callers();
	deep = reads;
	walk_from(BODY(1), FRAME(1), 0);
	walk_from(BODY(1), FRAME(1), 0);
	shallow = reads;
	EXPECT_EQ(deep - shallow, 4);
}

TEST_F(gcc, return_address_must_follow_a_call)
{
	RETURN_SLOT(1) -= 4;
	EXPECT_EQ(callers(), 1);
}

TEST_F(gcc, function_with_no_record_ends_the_chain)
{
	CODE(1)[0] = PUSH_R4_LR;
	EXPECT_EQ(callers(), 1);
}

TEST_F(gcc, new_code_overrules_a_hint)
{
	ASSERT_EQ(callers(), 3);
	CODE(2)[1] = NOP;
	EXPECT_EQ(callers(), 2);
	CODE(2)[3] = NOP;
	EXPECT_EQ(callers(), 1);
}

TEST_F(gcc, layouts_can_be_mixed)
{
	CODE(1)[1] = CLANG_SET_FP;
	LINK_SLOT(0) -= 4;
	EXPECT_EQ(callers(), 3);
}

TEST_F(gcc, unreadable_callers_are_taken_on_trust)
{
	absent_pages = 0xe;
	EXPECT_EQ(callers(), 3);
}

TEST_F(gcc, unreadable_caller_needs_a_record_that_links)
{
	absent_pages = 0xe;
	LINK_SLOT(1) = 12345;
	EXPECT_EQ(callers(), 1);
}

TEST_F(gcc, unreadable_return_address_must_be_in_text)
{
	RETURN_SLOT(1) = 0x1000;
	EXPECT_EQ(callers(), 1);
}

TEST_F(gcc, cycle_ends_the_chain)
{
	LINK_SLOT(2) = FRAME(1);
	EXPECT_EQ(callers(), 3);
	LINK_SLOT(1) = FRAME(1);
	EXPECT_EQ(callers(), 2);
}

TEST_F(gcc, endless_loop_has_callers)
{
	CODE(0)[3] = BRANCH_BACK;
	EXPECT_EQ(callers(), 3);
}

TEST_F(gcc, return_probe_is_seen_through)
{
	probed_return = RETURN_SLOT(1);
	RETURN_SLOT(1) = TRAMPOLINE;
	ASSERT_EQ(callers(), 3);
	EXPECT_EQ(chain.ip[1], TRAMPOLINE);
}

TEST_F(gcc, depth_is_limited)
{
	for (int n = 0; n < 200; n++) {
		RETURN_SLOT(n) = RETURN_INTO(1);
		LINK_SLOT(n) = FRAME(n + 1);
	}
	EXPECT_EQ(callers(), MAX_FRAMES);
}

/* Mostly the words that matter to the stepper, so that walks get somewhere. */
static u32 random_code(void)
{
	static const u32 words[] = {
		PUSH_FP_LR, GCC_SET_FP, CLANG_SET_FP, BL, BL, NOP, POP_FP_PC, BRANCH_BACK,
		0x466fb580, 0xf800f000, 0xbd80b002, 0x1afffffa, 0xe1a0f003, 0xf000e8df,
	};

	if (random() % 4)
		return words[random() % ARRAY_SIZE(words)];
	return (u32)random() << 16 ^ random();
}

static u32 random_pointer(void)
{
	switch (random() % 8) {
	case 0:
		return random_code();
	case 1 ... 4:
		return TEXT + (random() % sizeof(text) & ~2);
	default:
		return STACK + (random() % sizeof(stack) & ~3);
	}
}

TEST(any_memory_is_safe_to_walk)
{
	unsigned long frames = 0;

	srandom(1);
	for (int round = 0; round < 200; round++) {
		for (size_t i = 0; i < ARRAY_SIZE(text); i++)
			text[i] = random_code();
		for (size_t i = 0; i < ARRAY_SIZE(stack); i++)
			stack[i] = random_pointer();
		absent_pages = random() & random();

		for (int i = 0; i < 500; i++) {
			frames += walk_from(random_pointer(), random_pointer(), random_pointer());
			ASSERT_LE(reads, 3 * STACK_WALK_BUDGET);
		}
	}
	EXPECT_GT(frames, 1000);
}

TEST_HARNESS_MAIN
