// SPDX-License-Identifier: GPL-2.0
/* Walks by ARM's frame records over made-up memory: what real programs seldom or never do. */
#include "kselftest_harness.h"
#include "process.h"

#define FUNCTIONS	4

#define NOP		0xe1a00000
#define BL		0xeb000000

static u32 text[FUNCTIONS * PAGE_SIZE / 4], stack[STACK_BYTES / 4];
static unsigned long absent_pages;
static struct perf_callchain_entry chain;

bool read_memory(unsigned long addr, u32 *word)
{
	if ((addr & 3) || addr >= TASK_SIZE)
		abort();

	if (addr - TEXT < sizeof(text) && !(absent_pages >> (addr - TEXT) / PAGE_SIZE & 1))
		*word = text[(addr - TEXT) / 4];
	else if (addr - STACK < sizeof(stack))
		*word = stack[(addr - STACK) / 4];
	else
		return false;
	return true;
}

/* Function n has page n to itself, and is called by function n + 1. */
#define RETURN_INTO(n)	(TEXT + (n) * PAGE_SIZE + 16)
#define FRAME(n)	(STACK + 24 * (n) + 16)
#define SLOT(n, offset)	stack[(FRAME(n) + (offset) - STACK) / 4]
#define RETURN_SLOT(n)	SLOT(n, 0)
#define LINK_SLOT(n)	SLOT(n, -4)

static unsigned int callers_with_lr(unsigned long lr)
{
	struct perf_callchain_entry_ctx ctx = { .entry = &chain, .max_stack = MAX_FRAMES };
	const struct frame_pointer_regs regs = { TEXT, STACK, lr, { FRAME(0) } };

	chain.nr = 0;
	stack_walk_frame_pointers(&regs, &ctx);
	return chain.nr;
}

static unsigned int callers(void)
{
	return callers_with_lr(0);
}

FIXTURE(gcc) {};

FIXTURE_SETUP(gcc)
{
	process_map_text(sizeof(text), RANGE_FIXED);
	for (int n = 1; n < FUNCTIONS; n++) {
		text[(RETURN_INTO(n) - TEXT) / 4 - 1] = BL;
		RETURN_SLOT(n - 1) = RETURN_INTO(n);
		LINK_SLOT(n - 1) = FRAME(n);
	}
}

FIXTURE_TEARDOWN(gcc)
{
}

TEST_F(gcc, whole_chain)
{
	ASSERT_EQ(callers(), 3);
	for (int n = 0; n < 3; n++)
		EXPECT_EQ(chain.ip[n], RETURN_INTO(n + 1));
}

TEST_F(gcc, return_address_must_follow_a_call)
{
	RETURN_SLOT(1) -= 4;
	EXPECT_EQ(callers(), 1);
}

TEST_F(gcc, stale_link_register_is_not_reported)
{
	ASSERT_EQ(callers_with_lr(RETURN_INTO(3)), 3);
	EXPECT_EQ(chain.ip[0], RETURN_INTO(1));
}

TEST_F(gcc, leaf_has_its_caller_in_the_link_register)
{
	SLOT(0, -4) = 0;
	SLOT(0, 0) = FRAME(1);
	ASSERT_EQ(callers_with_lr(RETURN_INTO(1)), 3);
	EXPECT_EQ(chain.ip[0], RETURN_INTO(1));
}

TEST_F(gcc, layouts_can_be_mixed)
{
	/* Clang's record */
	SLOT(1, -4) = 0;
	SLOT(1, 0) = FRAME(2);
	SLOT(1, 4) = RETURN_INTO(2);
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
	LINK_SLOT(0) = 12345;
	EXPECT_EQ(callers(), 0);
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

TEST_F(gcc, return_probe_is_left_for_perf_to_replace)
{
	process.probed_return = RETURN_SLOT(1);
	RETURN_SLOT(1) = TRAMPOLINE;
	ASSERT_EQ(callers(), 3);
	EXPECT_EQ(chain.ip[1], TRAMPOLINE);
}

TEST_F(gcc, depth_is_limited)
{
	for (int n = 0; n < MAX_FRAMES + 10; n++) {
		RETURN_SLOT(n) = RETURN_INTO(1);
		LINK_SLOT(n) = FRAME(n + 1);
	}
	EXPECT_EQ(callers(), MAX_FRAMES);
}

TEST_HARNESS_MAIN
