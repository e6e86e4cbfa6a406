// SPDX-License-Identifier: GPL-2.0
/* What a user without privileges can get out of perf: nothing of the kernel or of others. */
#include <sys/prctl.h>
#include <sys/wait.h>

#include "forged.h"
#include "pmu_helpers.h"

#define NOBODY		65534
/* The largest page of any of these CPUs */
#define OWN_PAGE	65536

/* One of the kernel's functions, and a place where it has the addresses of others. */
static uintptr_t kernel_text, kernel_table;

static void find_kernel_addresses(void)
{
	FILE *file = fopen("/proc/kallsyms", "r");
	unsigned long long address;
	char name[256];

	while (file && fscanf(file, "%llx %*c %255s%*[^\n]", &address, name) == 2) {
		if (!strcmp(name, "_stext"))
			kernel_text = address;
		if (!strcmp(name, "sys_call_table") || (!kernel_table && !strcmp(name, "_etext")))
			kernel_table = address;
	}
	if (file)
		fclose(file);
}

FIXTURE(privacy) {
	struct ring ring;
};

FIXTURE_SETUP(privacy)
{
	if (getuid())
		SKIP(return, "only root knows what to look for");
	if (read_number("/proc/sys/kernel/perf_event_paranoid") != 2)
		SKIP(return, "perf_event_paranoid is not at its default");

	find_kernel_addresses();
	if (!kernel_text)
		SKIP(return, "no addresses in /proc/kallsyms");
	ASSERT_EQ(setresgid(NOBODY, NOBODY, NOBODY), 0);
	ASSERT_EQ(setresuid(NOBODY, NOBODY, NOBODY), 0);
	prctl(PR_SET_DUMPABLE, 1);
}

FIXTURE_TEARDOWN(privacy)
{
}

static struct perf_event_attr user_samples(__u64 sample_type)
{
	struct perf_event_attr attr = event_attr(0, 0);

	attr.exclude_kernel = 1;
	attr.exclude_callchain_kernel = 1;
	attr.sample_type = sample_type;
	return attr;
}

TEST_F(privacy, paranoid_holds)
{
	const struct perf_event_attr kinds[] = {
		CYCLES, event_attr(PERF_TYPE_RAW, 1), event_attr(PERF_TYPE_HW_CACHE, 0),
		event_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK),
	};
	char text[32];

	for (unsigned int i = 0; i < ARRAY_SIZE(kinds); i++) {
		struct perf_event_attr attr = kinds[i];

		EXPECT_EQ(open_event(&attr), -EACCES);
		attr.exclude_kernel = 1;
		EXPECT_LT(open_on(&attr, -1, 0, -1), 0);
		EXPECT_LT(open_on(&attr, 1, -1, -1), 0);
	}
	EXPECT_FALSE(read_text("/sys/kernel/perf_code_walk/searches", text, sizeof(text)));
	EXPECT_FALSE(write_text("/proc/sys/kernel/perf_event_code_walk", "0"));
}

/* Some overflows come on the last instructions before a system call, and are served in it. */
TEST_F(privacy, no_sample_is_taken_in_the_kernel)
{
	struct perf_event_attr attr = user_samples(PERF_SAMPLE_IP);
	unsigned int samples = 0, in_kernel = 0;
	const __u64 *sample;
	int fd = -1;

	/* Sample branches, whose overflows can come later, and then instructions. */
	attr.sample_period = 53;
	attr.config = PERF_COUNT_HW_BRANCH_INSTRUCTIONS;
	for (int pass = 0; pass < 2; pass++) {
		fd = open_event(&attr);
		if (fd >= 0) {
			ASSERT_EQ(ring_map(&self->ring, fd), 0);
			start_event(fd);
			for (int i = 0; i < 20000; i++)
				syscall(__NR_getppid);
			stop_event(fd);

			while ((sample = ring_next(&self->ring, PERF_RECORD_SAMPLE))) {
				samples++;
				in_kernel += *sample >= kernel_text;
			}
			ring_close(&self->ring);
		}
		attr.sample_period = 211;
		attr.config = PERF_COUNT_HW_INSTRUCTIONS;
	}
	if (fd < 0)
		SKIP(return, "no PMU samples user mode alone");
	TH_LOG("%u of %u samples in the kernel", in_kernel, samples);
	EXPECT_GT(samples, 20);
	EXPECT_EQ(in_kernel, 0);
}

TEST_F(privacy, frame_in_the_kernel_is_not_read)
{
	unsigned int samples = 0, leaked = 0;
	struct chain chain;

	ASSERT_EQ(ring_open_periodic(&self->ring, user_samples(PERF_SAMPLE_CALLCHAIN)), 0);
	start_event(self->ring.fd);
	for (uintptr_t place = kernel_table; place < kernel_table + 64; place += 16) {
		if (!spin_with((struct forgery){ place, place + 16, kernel_text + 64 }))
			SKIP(return, "this architecture's registers are not described");
	}
	stop_event(self->ring.fd);

	while (ring_next_chain(&self->ring, PERF_CONTEXT_USER, &chain)) {
		samples++;
		for (unsigned int i = 0; i < chain.length; i++)
			leaked += chain.ips[i] >= kernel_text && chain.ips[i] != kernel_text + 64;
	}
	self->ring.next = 0;
	EXPECT_FALSE(ring_next_chain(&self->ring, PERF_CONTEXT_KERNEL, &chain));
	EXPECT_GT(samples, 50);
	EXPECT_EQ(leaked, 0);
}

static noinline __section("secret") __aligned(OWN_PAGE) void secret_caller(void (*work)(void))
{
	keep(work);
	work();
	keep(work);
}

/* Pad the section, so that no other code shares its page. */
asm(".pushsection secret, \"ax\"; .subsection 1; .balign 65536; .popsection");

static uintptr_t secret_return;

static void note_caller_and_spin(void)
{
	secret_return = (uintptr_t)__builtin_return_address(0);
	for (int i = 0; i < 1000000; i++)
		keep(i);
}

/* Sample with zeros in place of the code at @page. Any result but zero is a failure. */
static int count_secret_frames(void *page)
{
	unsigned int samples = 0, shown = 0;
	uintptr_t stack[64];
	struct chain chain;
	struct ring ring;

	if (mmap(page, getpagesize(), PROT_READ | PROT_EXEC,
		 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_POPULATE, -1, 0) != page ||
	    ring_open_periodic(&ring, user_samples(PERF_SAMPLE_CALLCHAIN)))
		return -1;

	for (unsigned int i = 0; i < ARRAY_SIZE(stack); i++)
		stack[i] = secret_return;
	start_event(ring.fd);
	spin_with((struct forgery){ (uintptr_t)stack, (uintptr_t)&stack[8], secret_return });
	stop_event(ring.fd);

	for (; ring_next_chain(&ring, PERF_CONTEXT_USER, &chain); samples++)
		shown += chain.length > 1 && chain.ips[1] == secret_return;
	return samples ? !!shown : -1;
}

/* The cache would give a caller for an address at which only the other process has code. */
TEST_F(privacy, rules_of_another_process_do_not_show)
{
	void *page = (void *)((uintptr_t)secret_caller & -OWN_PAGE);
	int status;

	if (!kernel_reads_code())
		SKIP(return, "the kernel keeps no rules");

	ASSERT_TRUE(run_on_cpu(sched_getcpu()));
	ASSERT_EQ(ring_open_periodic(&self->ring, user_samples(PERF_SAMPLE_CALLCHAIN)), 0);
	start_event(self->ring.fd);
	secret_caller(note_caller_and_spin);
	stop_event(self->ring.fd);

	if (!fork())
		_exit(count_secret_frames(page));
	wait(&status);
	EXPECT_EQ(status, 0);
}

TEST_HARNESS_MAIN
