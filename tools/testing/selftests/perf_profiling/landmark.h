/* SPDX-License-Identifier: GPL-2.0 */
/* For tests of a kernel that reads the code: does each chain reach a known caller? */
#ifndef LANDMARK_H
#define LANDMARK_H

#include "perf_helpers.h"

#define ENOUGH_SAMPLES	50

typedef void work_t(void);

static struct ring ring;
/* The return address of the outermost frame that a chain must reach. */
static uintptr_t landmark;

static noinline __section("spin_text") void spin(void)
{
	for (int i = 0; i < 3000000; i++)
		keep(i);
}

static noinline void below_landmark(work_t *work)
{
	landmark = (uintptr_t)__builtin_return_address(0);
	keep(work);
	start_event(ring.fd);
	work();
	stop_event(ring.fd);
}

static inline int sample(work_t *work)
{
	struct perf_event_attr attr = event_attr(0, 0);
	int err;

	attr.sample_type = PERF_SAMPLE_CALLCHAIN;
	attr.exclude_callchain_kernel = 1;
	err = ring_open_periodic(&ring, attr);
	if (!err)
		below_landmark(work);
	keep(err);
	return err;
}

struct tally {
	unsigned int whole;
	unsigned int other;
};

/* Count the samples in spin(), or all. A whole chain has the landmark, at @depth if given. */
static inline struct tally count_chains(bool only_spin, unsigned int depth)
{
	struct tally tally = {};
	struct chain chain;

	while (ring_next_chain(&ring, PERF_CONTEXT_USER, &chain)) {
		unsigned int at = 0;

		if (only_spin && (chain.ips[0] < SECTION_START(spin_text) ||
				  chain.ips[0] >= SECTION_END(spin_text)))
			continue;
		while (at < chain.length && chain.ips[at] != landmark)
			at++;
		if (at < chain.length && (!depth || at == depth))
			tally.whole++;
		else
			tally.other++;
	}
	return tally;
}

#define EXPECT_WHOLE(counted, may_be_short) do {	\
	const struct tally __tally = (counted);		\
							\
	EXPECT_GE(__tally.whole, ENOUGH_SAMPLES);	\
	EXPECT_LE(__tally.other, may_be_short);		\
} while (0)

static inline int run_if_kernel_reads_code(int argc, char **argv)
{
	if (!kernel_reads_code()) {
		ksft_print_header();
		ksft_set_plan(1);
		ksft_exit_skip("the kernel does not read code for call chains\n");
	}
	return test_harness_run(argc, argv);
}

#endif /* LANDMARK_H */
