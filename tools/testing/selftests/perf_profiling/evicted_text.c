// SPDX-License-Identifier: GPL-2.0
/* A caller whose text has left memory while it waits. This has to run from a disk. */
#include "landmark.h"

#define LARGEST_PAGE	65536
#define EVICTIONS	"/sys/kernel/tracing/events/filemap/mm_filemap_delete_from_page_cache/id"

static bool is_evicted, is_back;

/* The padding keeps all other code, and the kernel's reading ahead, off its page. */
static noinline __section("lone_text") __aligned(LARGEST_PAGE) void lone(work_t *work)
{
	work();
	keep(work);
}

asm(".pushsection lone_text, \"ax\"; .subsection 1; .balign 65536; .popsection");

static bool is_resident(void *page)
{
	unsigned char resident;

	return mincore(page, getpagesize(), &resident) || resident;
}

/*
 * The page must stay away during a spin with no samples. No code on it runs during the second
 * spin either, so only a sample that has missed it can bring it back.
 */
static void evict_and_spin(void)
{
	void *page = (void *)SECTION_START(lone_text);

	stop_event(ring.fd);
	madvise(page, getpagesize(), MADV_PAGEOUT);
	spin();
	is_evicted = !is_resident(page);

	start_event(ring.fd);
	spin();
	is_back = is_resident(page);
}

static void through_lone_text(void)
{
	work_t *work = evict_and_spin;

	keep(work);
	lone(work);
	keep(work);
}

TEST(is_read_back_for_a_sample)
{
	/* A sample in the page fault of the first call would let the kernel read the code early. */
	work_t *work = spin;

	keep(work);
	lone(work);
	ASSERT_EQ(sample(through_lone_text), 0);
	if (!is_evicted)
		SKIP(return, "this program's file system keeps it in memory");

	EXPECT_TRUE(is_back);
	EXPECT_WHOLE(count_chains(true, 5), 0);
}

static void evict(void)
{
	madvise((void *)SECTION_START(lone_text), getpagesize(), MADV_PAGEOUT);
}

static void evict_below_lone_text(void)
{
	work_t *work = evict;

	keep(work);
	lone(work);
	keep(work);
}

/* The page cache is locked at this tracepoint, and the page that is going is the caller's. */
TEST(eviction_itself_can_be_sampled)
{
	struct perf_event_attr attr = event_attr(PERF_TYPE_TRACEPOINT, read_number(EVICTIONS));
	struct tally tally;

	attr.sample_type = PERF_SAMPLE_CALLCHAIN;
	attr.sample_period = 1;
	if (ring_map(&ring, open_event(&attr)))
		SKIP(return, "no tracepoint for evictions");

	below_landmark(evict_below_lone_text);
	if (!read_count(ring.fd))
		SKIP(return, "this program's file system keeps it in memory");

	tally = count_chains(false, 0);
	EXPECT_GT(tally.whole, 0);
	EXPECT_EQ(tally.other, 0);
}

int main(int argc, char **argv)
{
	return run_if_kernel_reads_code(argc, argv);
}
