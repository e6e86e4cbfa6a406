// SPDX-License-Identifier: GPL-2.0
/* A caller whose text has left memory while it waits. This has to run from a disk. */
#include "landmark.h"

#define LARGEST_PAGE	65536
/* The one that finds the text gone, and one while it is read back */
#define MAY_BE_SHORT	2

static bool is_evicted;

/* The padding keeps all other code, and the kernel's reading ahead, off its page. */
static noinline __section("lone_text") __aligned(LARGEST_PAGE) void lone(work_t *work)
{
	work();
	keep(work);
}

asm(".pushsection lone_text, \"ax\"; .subsection 1; .balign 65536; .popsection");

static void evict_and_spin(void)
{
	void *page = (void *)SECTION_START(lone_text);
	unsigned char resident = 1;

	is_evicted = !madvise(page, getpagesize(), MADV_PAGEOUT) &&
		     !mincore(page, getpagesize(), &resident) && !resident;
	spin();
	keep(page);
}

static void through_lone_text(void)
{
	work_t *work = evict_and_spin;

	keep(work);
	lone(work);
	keep(work);
}

TEST(costs_only_a_few_samples)
{
	ASSERT_EQ(sample(through_lone_text), 0);
	if (!is_evicted)
		SKIP(return, "this program's file system keeps it in memory");

	EXPECT_WHOLE(count_chains(true, 5), MAY_BE_SHORT);
}

int main(int argc, char **argv)
{
	return run_if_kernel_reads_code(argc, argv);
}
