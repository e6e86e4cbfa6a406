// SPDX-License-Identifier: GPL-2.0
/*
 * User call chains against the return addresses that the workload records.
 *
 * A chain is exact if it equals them, and short if it is a prefix. It has a gap if it leaves
 * out callers before others, and is otherwise wrong. A kernel that reads the code must give
 * only exact chains.
 *
 * One that follows frame records must give no wrong chain. With WHOLE_CHAINS every function
 * has a record, so the only gap can be the caller of a function that has yet to make its own.
 */
#include <alloca.h>
#include <stdarg.h>
#include <sys/utsname.h>
#include <sys/wait.h>

#include "perf_helpers.h"

#define DEPTH		16
/* The level that controls the event. Those above it are only ever callers. */
#define DRIVER		7
#define ROUNDS		500000
#define ENOUGH_SAMPLES	240
/* A page fault also maps its neighbours, within a block of this size. */
#define FAULT_AROUND	65536

#ifndef LARGE_FRAME
#define LARGE_FRAME	70000
#endif

/* The share of wrong chains that is allowed when the kernel follows frame records */
#ifndef WRONG_PERCENT
#define WRONG_PERCENT	0
#endif

#define SPIN(passes)	do { for (int __i = 0; __i < (passes); __i++) keep(__i); } while (0)
#define RECORD(n)	(returns[n] = (uintptr_t)__builtin_return_address(0))

/* Each level has a section, whose bounds the linker provides. */
#define BOUNDS(n)	((struct range){ SECTION_START(code##n), SECTION_END(code##n) })

struct range {
	uintptr_t start;
	uintptr_t end;
};

static struct range levels[DEPTH + 1];
static uintptr_t returns[DEPTH + 1];
static struct ring ring;
static const char *outermost_frame;
static bool fork_at_driver;
static void (*workload)(int round);

/* A leaf. It records nothing, as that could change its frame. */
static noinline __section("code16") int level16(int n)
{
	SPIN(8);
	return n;
}

/* Shrink-wrapped: the first way out needs no frame. */
static noinline __section("code15") int level15(int n)
{
	if (__builtin_expect(n & 1, 1)) {
		SPIN(4);
		return n;
	}
	n = level16(n);
	keep(n);
	return n;
}

#define CALLER(level, call) ({ int __n; RECORD(level); __n = (call); keep(__n); __n; })

static noinline __section("code14") int level14(int n)
{
	char *room = alloca(16 + (n & 63));

	keep(room);
	return CALLER(14, level15(n));
}

static noinline __section("code13") int level13(int n)
{
	char large[LARGE_FRAME], *room = large;

	keep(room);
	return CALLER(13, level14(n));
}

static noinline __section("code12") int level12(int n)
{
	int (*indirect)(int n) = level13;

	keep(indirect);
	return CALLER(12, indirect(n));
}

static noinline __section("code11") int level11(int count, ...)
{
	va_list arguments;
	int n;

	va_start(arguments, count);
	n = va_arg(arguments, int);
	va_end(arguments);
	return CALLER(11, level12(n));
}

/* A jump table. */
static noinline __section("code10") int level10(int n)
{
	switch (n & 7) {
	case 0:
		asm volatile("nop");
		fallthrough;
	case 1:
		asm volatile("nop; nop");
		fallthrough;
	case 2:
		keep(n);
		fallthrough;
	case 3:
		asm volatile("nop; nop; nop");
		fallthrough;
	case 4:
		asm volatile("nop; nop; nop; nop");
		fallthrough;
	case 5:
		asm volatile("nop; nop; nop; nop; nop");
	}
	return CALLER(10, level11(1, n));
}

/* Many registers live across the call, and one that points into the stack. */
static noinline __section("code9") int level9(int n)
{
	int a = n, b = n, c = n, d = n, e = n, f = n, g = n;
	uintptr_t decoy[2] = { (uintptr_t)&decoy[1], returns[3] }, *pointer = decoy;

	asm volatile("" : "+r" (a), "+r" (b), "+r" (c), "+r" (d), "+r" (e), "+r" (f), "+r" (g));
	keep(pointer);
	return CALLER(9, level10(n)) + a + b + c + d + e + f + g + !pointer[1];
}

static noinline __section("code8") void level8(int n)
{
	CALLER(8, level9(n));
}

/* Take the outer levels' text out of the page tables, as a child on a disk finds it. */
static void drop_outer_text(void)
{
	for (int level = 1; level < DRIVER; level++)
		madvise((void *)levels[level].start, getpagesize(), MADV_DONTNEED);
}

static bool is_mapped(uintptr_t address)
{
	int fd = open("/proc/self/pagemap", O_RDONLY);
	__u64 entry = 0;

	if (pread(fd, &entry, sizeof(entry), address / getpagesize() * 8) < 0)
		entry = 0;
	close(fd);
	return entry >> 63;
}

static bool text_was_unreadable;

static noinline __section("code7") int level7(int rounds)
{
	struct perf_event_attr attr = event_attr(0, 0);
	int status;

	RECORD(7);
	if (fork_at_driver && fork()) {
		wait(&status);
		_exit(WIFEXITED(status) ? WEXITSTATUS(status) : KSFT_FAIL);
	}

	attr.sample_type = PERF_SAMPLE_CALLCHAIN;
	attr.exclude_callchain_kernel = 1;
	status = ring_open_periodic(&ring, attr);
	if (status)
		return status;

	/* Record the return addresses before the first sample. */
	workload(0);
	if (fork_at_driver) {
		/* After fork() a page of the stack can need a fault too, until it is touched. */
		for (const char *byte = (char *)&status; byte < outermost_frame; byte++)
			READ_ONCE(*byte);
		drop_outer_text();
	}

	start_event(ring.fd);
	for (int round = 0; round < rounds; round++)
		workload(round);
	stop_event(ring.fd);
	text_was_unreadable = !is_mapped(levels[3].start);
	return 0;
}

static noinline __section("code6") __aligned(FAULT_AROUND) int level6(int rounds)
{
	return CALLER(6, level7(rounds));
}

static noinline __section("code5") __aligned(FAULT_AROUND) int level5(int rounds)
{
	return CALLER(5, level6(rounds));
}

static noinline __section("code4") __aligned(FAULT_AROUND) int level4(int rounds)
{
	return CALLER(4, level5(rounds));
}

static noinline __section("code3") __aligned(FAULT_AROUND) int level3(int rounds)
{
	return CALLER(3, level4(rounds));
}

static noinline __section("code2") __aligned(FAULT_AROUND) int level2(int rounds)
{
	return CALLER(2, level3(rounds));
}

static noinline __section("code1") __aligned(FAULT_AROUND) int level1(int rounds)
{
	return CALLER(1, level2(rounds));
}

static int run_levels(void (*innermost)(int round), int rounds)
{
	const struct range bounds[] = {
		{}, BOUNDS(1), BOUNDS(2), BOUNDS(3), BOUNDS(4), BOUNDS(5), BOUNDS(6), BOUNDS(7),
		BOUNDS(8), BOUNDS(9), BOUNDS(10), BOUNDS(11), BOUNDS(12), BOUNDS(13), BOUNDS(14),
		BOUNDS(15), BOUNDS(16),
	};

	memcpy(levels, bounds, sizeof(levels));
	workload = innermost;
	outermost_frame = __builtin_frame_address(0);
	return level1(rounds);
}

static int level_of(__u64 ip)
{
	for (int level = 1; level <= DEPTH; level++) {
		if (ip >= levels[level].start && ip < levels[level].end)
			return level;
	}
	return 0;
}

enum verdict { IS_EXACT, IS_SHORT, LACKS_FIRST_CALLER, HAS_GAP, IS_WRONG, VERDICTS };

static bool is_caller_of(__u64 ip, int level)
{
	/* The two innermost levels have one caller each, and do not record it. */
	return level >= DEPTH - 1 ? level_of(ip) == level - 1 : ip == returns[level];
}

/* Judge a chain from its frame @at, which is in @innermost. */
static enum verdict judge(const struct chain *chain, unsigned int at, int innermost)
{
	enum verdict verdict = IS_EXACT;

	for (int level = innermost; level; level--) {
		if (at + 1 == chain->length)
			return verdict == HAS_GAP ? HAS_GAP : IS_SHORT;
		if (is_caller_of(chain->ips[at + 1], level)) {
			at++;
			continue;
		}
		if (level == 1)
			return IS_WRONG;
		verdict = level == innermost && !at ? LACKS_FIRST_CALLER : HAS_GAP;
	}
	return verdict;
}

/* Before ARMv6, a task that has been switched to has no user memory for a while. */
static bool may_be_switching(const struct chain *chain)
{
	struct utsname system;

	return chain->in_kernel && chain->length == 1 && !uname(&system) &&
	       !strncmp(system.machine, "armv5", 5);
}

static void check_known_chain(struct __test_metadata *_metadata)
{
	unsigned int counts[VERDICTS] = {}, samples = 0, seen = 0;
	struct chain chain;

	ASSERT_EQ(run_levels(level8, ROUNDS), 0);
	while (ring_next_chain(&ring, PERF_CONTEXT_USER, &chain)) {
		int level = level_of(chain.ips[0]);
		enum verdict verdict;

		if (level < DRIVER || may_be_switching(&chain))
			continue;
		seen |= 1 << level;
		verdict = judge(&chain, 0, level);
		if (!counts[verdict]++ && verdict != IS_EXACT)
			TH_LOG("first chain of kind %d: %u frames from %#llx", verdict,
			       chain.length, chain.ips[0]);
		samples++;
	}

	TH_LOG("%u exact, %u short, %u without the first caller, %u with a gap, %u wrong",
	       counts[IS_EXACT], counts[IS_SHORT], counts[LACKS_FIRST_CALLER], counts[HAS_GAP],
	       counts[IS_WRONG]);
	EXPECT_LE(counts[IS_WRONG], samples * WRONG_PERCENT / 100);
	EXPECT_GE(samples, ENOUGH_SAMPLES);
	/* If the period beats with the loop, the samples can miss one short function. */
	EXPECT_GE(__builtin_popcount(seen >> (DRIVER + 1)), DEPTH - DRIVER - 1);
	if (kernel_reads_code())
		EXPECT_EQ(counts[IS_EXACT], samples);
#ifdef WHOLE_CHAINS
	EXPECT_EQ(counts[HAS_GAP], 0);
	EXPECT_EQ(counts[IS_SHORT], 0);
	EXPECT_GE(counts[IS_EXACT], samples / 4);
#endif
}

TEST(known_chain)
{
	check_known_chain(_metadata);
}

TEST(known_chain_in_forked_child)
{
	fork_at_driver = true;
	check_known_chain(_metadata);
	/* A kernel that reads the code brings the text back. */
	if (!text_was_unreadable && !kernel_reads_code() && _metadata->exit_code != KSFT_FAIL)
		SKIP(return, "the callers' text stayed in the page tables");
}

static int compare(const void *a, const void *b)
{
	return *(const int *)a - *(const int *)b;
}

static noinline __section("libc_caller") void call_libc(int round)
{
	int numbers[32], *sorted = numbers;

	keep(sorted);
	memset(sorted, round, sizeof(numbers));
	qsort(sorted, ARRAY_SIZE(numbers), sizeof(int), compare);
	keep(sorted);
}

/* Code with no frame record leaves its caller's in the frame register. */
TEST(no_frame_is_skipped_in_libc)
{
	unsigned int samples = 0, skipped = 0;
	struct chain chain;

	if (!kernel_reads_code())
		SKIP(return, "frame records cannot show a function that has none");

	ASSERT_EQ(run_levels(call_libc, 15000), 0);
	while (ring_next_chain(&ring, PERF_CONTEXT_USER, &chain)) {
		unsigned int at = 0;

		while (at < chain.length && !level_of(chain.ips[at]))
			at++;
		samples++;
		if (!at || at == chain.length || level_of(chain.ips[at]) != DRIVER) {
			skipped += at && at < chain.length;
			continue;
		}
		/* The driver also calls ioctl(), which may be sampled once on each side. */
		skipped += at > 1 && (chain.ips[at - 1] < SECTION_START(libc_caller) ||
				      chain.ips[at - 1] >= SECTION_END(libc_caller));
		skipped += judge(&chain, at, DRIVER) != IS_EXACT;
	}
	EXPECT_GE(samples, ENOUGH_SAMPLES);
	EXPECT_LE(skipped, 2);
}

#ifdef WHOLE_CHAINS
/* Overwrite the link to the caller's record, wherever this layout has it. */
static noinline void spin_on_bad_link(uintptr_t link, int round)
{
	uintptr_t *record = __builtin_frame_address(0), *slot = record + 1;
	const uintptr_t bad[] = {
		1, 4096, (uintptr_t)record, (uintptr_t)(record - 8), link + 2, -4, -4096 * 4096,
	};

	keep(slot);
	while (*slot != link)
		slot--;
	*slot = bad[round % ARRAY_SIZE(bad)];
	for (int i = 0; i < 200; i++)
		level16(i);
	*slot = link;
	keep(slot);
}

static noinline void spoil_links(int round)
{
	spin_on_bad_link((uintptr_t)__builtin_frame_address(0), round);
	keep(round);
}

TEST(bad_frame_pointers_end_the_chain)
{
	unsigned int samples = 0, too_long = 0;
	struct chain chain;

	ASSERT_EQ(run_levels(spoil_links, 10000), 0);
	while (ring_next_chain(&ring, PERF_CONTEXT_USER, &chain)) {
		unsigned int at = 1;

		if (level_of(chain.ips[0]) != DEPTH)
			continue;

		/* Up to the driver there are the spinner and its caller, which have no level. */
		while (at < chain.length && !level_of(chain.ips[at]))
			at++;
		samples++;
		too_long += at > 3 ||
			    (at < chain.length && (level_of(chain.ips[at]) != DRIVER ||
						   judge(&chain, at, DRIVER) != IS_EXACT));
	}
	EXPECT_GE(samples, ENOUGH_SAMPLES / 2);
	EXPECT_EQ(too_long, 0);
}
#endif

TEST_HARNESS_MAIN
