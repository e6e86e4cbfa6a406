// SPDX-License-Identifier: GPL-2.0
/* User registers and stack dumps, which are what DWARF unwinding works from. */
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "perf_helpers.h"

/* The numbers are ABI: see each architecture's uapi/asm/perf_regs.h. */
#ifdef __arm__
#define NR_REGISTERS	16
#define SP_INDEX	13
#define PC_INDEX	15
#define KEPT_INDEX	8
#define KEPT_NAME	"r8"
#elif defined(__mips__)
#define NR_REGISTERS	32
#define SP_INDEX	29
#define PC_INDEX	0
#define KEPT_INDEX	21
#define KEPT_NAME	"$21"
#elif defined(__loongarch__)
#define NR_REGISTERS	32
#define SP_INDEX	3
#define PC_INDEX	0
#define KEPT_INDEX	28
#define KEPT_NAME	"$r28"
#elif defined(__CSKYABIV2__)
#define NR_REGISTERS	38
#define SP_INDEX	4
#define PC_INDEX	2
#define KEPT_INDEX	15
#define KEPT_NAME	"r9"
#endif

#ifdef NR_REGISTERS

#define DUMP_BYTES	256
#define MARK		0x5a17c0deUL

static uintptr_t mark_address;

static noinline __section("marked") void spin_with_marks(void)
{
	register unsigned long kept asm(KEPT_NAME) = MARK;
	unsigned long on_stack = MARK;

	mark_address = (uintptr_t)&on_stack;
	for (int i = 0; i < 5000000; i++)
		keep(kept);
	mark_address += on_stack - MARK;
}

TEST(registers_and_stack_agree)
{
	struct perf_event_attr attr = event_attr(0, 0);
	unsigned int samples = 0, right = 0;
	const __u64 *sample;
	struct ring ring;

	attr.sample_type = PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
	attr.sample_regs_user = (1ULL << NR_REGISTERS) - 1;
	attr.sample_stack_user = DUMP_BYTES;
	ASSERT_EQ(ring_open_periodic(&ring, attr), 0);
	start_event(ring.fd);
	spin_with_marks();
	stop_event(ring.fd);

	while ((sample = ring_next(&ring, PERF_RECORD_SAMPLE))) {
		const __u64 *regs = sample + 1;
		const char *dump = (const char *)(regs + NR_REGISTERS + 1);
		uintptr_t offset = mark_address - regs[SP_INDEX];

		if (regs[PC_INDEX] < SECTION_START(marked) || regs[PC_INDEX] >= SECTION_END(marked))
			continue;
		samples++;
		right += regs[KEPT_INDEX] == MARK && offset < DUMP_BYTES &&
			 *(const unsigned long *)(dump + offset) == MARK;
	}
	EXPECT_GE(samples, 50);
	/* One sample each may fall before the marks are made and after they are gone. */
	EXPECT_GE(right + 2, samples);
}

static noinline void sleep_with_mark(unsigned long mark)
{
	register unsigned long kept asm(KEPT_NAME) = mark;
	const long delay[] = { 0, 1000000 };

	keep(kept);
	/* Avoid the C library's nanosleep(), which is free to use the register. */
	syscall(__NR_nanosleep, delay, NULL);
	keep(kept);
}

/* Every sleep has a mark of its own, so a value left by an earlier exception shows. */
TEST(callee_saved_register_inside_a_system_call)
{
	struct perf_event_attr attr = event_attr(PERF_TYPE_SOFTWARE,
						 PERF_COUNT_SW_CONTEXT_SWITCHES);
	const unsigned int sleeps = 20;
	unsigned int seen = 0;
	const __u64 *sample;
	struct ring ring;

	attr.sample_period = 1;
	attr.sample_type = PERF_SAMPLE_REGS_USER;
	attr.sample_regs_user = 1ULL << KEPT_INDEX;
	ASSERT_EQ(ring_map(&ring, open_event(&attr)), 0);
	start_event(ring.fd);
	for (unsigned int i = 0; i < sleeps; i++)
		sleep_with_mark(MARK + i);
	stop_event(ring.fd);

	while ((sample = ring_next(&ring, PERF_RECORD_SAMPLE)))
		seen += sample[1] == MARK + seen;
	EXPECT_EQ(seen, sleeps);
}

static noinline void yield_with_mark(unsigned long mark, unsigned int times)
{
	unsigned long on_stack = mark, *where = &on_stack;

	keep(where);
	mark_address = (uintptr_t)where;
	while (times--)
		syscall(__NR_sched_yield);
	keep(where);
}

/* Two processes take turns, with their stacks at one address. */
TEST(stack_dump_is_never_from_another_process)
{
	struct perf_event_attr attr = event_attr(0, 0);
	unsigned int own = 0, foreign = 0;
	const __u64 *sample;
	struct ring ring;
	pid_t child;

	attr.sample_type = PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
	attr.sample_regs_user = 1ULL << SP_INDEX;
	attr.sample_stack_user = DUMP_BYTES;
	ASSERT_TRUE(run_on_cpu(0));
	ASSERT_EQ(ring_open_periodic(&ring, attr), 0);
	child = fork();
	ASSERT_GE(child, 0);
	if (child)
		start_event(ring.fd);
	else
		prctl(PR_SET_PDEATHSIG, SIGKILL);
	yield_with_mark(MARK + !child, child ? 20000 : -1);
	stop_event(ring.fd);
	kill(child, SIGKILL);
	waitpid(child, NULL, 0);

	while ((sample = ring_next(&ring, PERF_RECORD_SAMPLE))) {
		const char *dump = (const char *)(sample + 3);
		uintptr_t offset = mark_address - sample[1];

		/* The number of bytes that could be read follows the dump. */
		if (!sample[2] || offset >= *(const __u64 *)(dump + DUMP_BYTES))
			continue;
		own += *(const unsigned long *)(dump + offset) == MARK;
		foreign += *(const unsigned long *)(dump + offset) == MARK + 1;
	}
	EXPECT_GE(own, 20);
	EXPECT_EQ(foreign, 0);
}

TEST(unknown_register_is_refused)
{
	struct perf_event_attr attr = event_attr(0, 0);
	struct ring ring;

	attr.sample_type = PERF_SAMPLE_REGS_USER;
	attr.sample_regs_user = 1ULL << NR_REGISTERS;
	EXPECT_EQ(ring_open_periodic(&ring, attr), -EINVAL);
}

#else

TEST(registers_and_stack_agree)
{
	SKIP(return, "this architecture's registers are not described here");
}

#endif

TEST_HARNESS_MAIN
