// SPDX-License-Identifier: GPL-2.0
/* Code that changes under the kernel's cache of frame rules. */
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include "landmark.h"

/* Two functions that can be copied anywhere, and differ only in the size of their frames. */
#define RELAY(name, bytes)					\
static __section(#name) void name##_relay(work_t *work)	\
{								\
	char room[bytes], *pointer = room;			\
								\
	keep(pointer);						\
	work();							\
	keep(pointer);						\
}

RELAY(small, 32)
RELAY(large, 96)

struct text {
	const void *start;
	size_t size;
};

static struct text small_text(void)
{
	return (struct text){ (void *)((uintptr_t)small_relay & ~1),
			      SECTION_END(small) - SECTION_START(small) };
}

static struct text large_text(void)
{
	return (struct text){ (void *)((uintptr_t)large_relay & ~1),
			      SECTION_END(large) - SECTION_START(large) };
}

static char *place;

static void call_relay(void)
{
	/* Keep bit 0 of the address, which chooses Thumb or MIPS16e. */
	typeof(small_relay) *relay = (void *)place + ((uintptr_t)small_relay & 1);

	relay(spin);
	keep(relay);
}

static char file_name[32];

/* The file keeps its name until the next call, as the kernel trusts only one that has a name. */
static bool map_file(struct text text)
{
	bool mapped;
	int fd;

	unlink(file_name);
	snprintf(file_name, sizeof(file_name), "/tmp/code_walk.XXXXXX");
	fd = mkstemp(file_name);
	if (write(fd, text.start, text.size) < 0 || close(fd))
		return false;

	fd = open(file_name, O_RDONLY);
	mapped = mmap(place, getpagesize(), PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_FIXED,
		      fd, 0) == place;
	close(fd);
	return mapped;
}

static bool overwrite_file(struct text text)
{
	const int fd = open(file_name, O_WRONLY);
	const bool written = write(fd, text.start, text.size) > 0;

	__builtin___clear_cache(place, place + text.size);
	return !close(fd) && written;
}

static bool move_file_here(struct text text)
{
	char *const here = place;

	place = mmap(NULL, getpagesize(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (!map_file(text))
		return false;

	place = mremap(place, getpagesize(), getpagesize(), MREMAP_MAYMOVE | MREMAP_FIXED, here);
	return place == here;
}

static bool unmap_first(struct text text)
{
	return !munmap(place, getpagesize()) && map_file(text);
}

static bool store(struct text text)
{
	memcpy(place, text.start, text.size);
	__builtin___clear_cache(place, place + text.size);
	return true;
}

static bool map_writable(struct text text)
{
	return mmap(place, getpagesize(), PROT_READ | PROT_WRITE | PROT_EXEC,
		    MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == place && store(text);
}

static bool unprotect(struct text text)
{
	return !mprotect(place, getpagesize(), PROT_READ | PROT_WRITE) && store(text) &&
	       !mprotect(place, getpagesize(), PROT_READ | PROT_EXEC);
}

static bool poke_as_debugger(pid_t pid, struct text text)
{
	if (ptrace(PTRACE_ATTACH, pid, 0, 0) || waitpid(pid, NULL, 0) != pid)
		return false;

	for (size_t at = 0; at < text.size; at += sizeof(long)) {
		long word;

		memcpy(&word, text.start + at, sizeof(word));
		if (ptrace(PTRACE_POKETEXT, pid, place + at, word))
			return false;
	}
	return !ptrace(PTRACE_DETACH, pid, 0, 0);
}

static bool poke(struct text text)
{
	pid_t child;
	int status;

	prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
	child = fork();
	if (!child)
		_exit(!poke_as_debugger(getppid(), text));
	return waitpid(child, &status, 0) == child && !status;
}

static int jit_file;

static bool write_jit_file(struct text text)
{
	const bool written = pwrite(jit_file, text.start, text.size, 0) > 0;

	__builtin___clear_cache(place, place + text.size);
	return written;
}

static bool map_jit_file(struct text text)
{
	jit_file = memfd_create("jit", 0);
	return !ftruncate(jit_file, getpagesize()) &&
	       mmap(place, getpagesize(), PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_FIXED,
		    jit_file, 0) == place && write_jit_file(text);
}

FIXTURE(replaced) {
	struct ring keeps_cache;
};

FIXTURE_VARIANT(replaced) {
	bool (*first)(struct text text);
	bool (*second)(struct text text);
};

FIXTURE_VARIANT_ADD(replaced, by_munmap) { map_file, unmap_first };
FIXTURE_VARIANT_ADD(replaced, by_map_fixed) { map_file, map_file };
FIXTURE_VARIANT_ADD(replaced, by_mremap) { map_file, move_file_here };
FIXTURE_VARIANT_ADD(replaced, by_writing_to_the_file) { map_file, overwrite_file };
FIXTURE_VARIANT_ADD(replaced, by_mprotect) { map_file, unprotect };
FIXTURE_VARIANT_ADD(replaced, by_debugger) { map_file, poke };
FIXTURE_VARIANT_ADD(replaced, by_anonymous_code) { map_file, map_writable };
FIXTURE_VARIANT_ADD(replaced, by_jit) { map_writable, store };
FIXTURE_VARIANT_ADD(replaced, by_jit_with_a_file) { map_jit_file, write_jit_file };

FIXTURE_SETUP(replaced)
{
	place = mmap(NULL, getpagesize(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	ASSERT_TRUE(place != MAP_FAILED);

	/* The cache lasts while any event has call chains. */
	ASSERT_EQ(sample(spin), 0);
	munmap(ring.page, getpagesize() + RING_BYTES);
	self->keeps_cache = ring;
}

FIXTURE_TEARDOWN(replaced)
{
	close(self->keeps_cache.fd);
	unlink(file_name);
}

static void check_relay(struct __test_metadata *_metadata)
{
	ASSERT_EQ(sample(call_relay), 0);
	EXPECT_WHOLE(count_chains(true, 4), 0);
	ring_close(&ring);
}

TEST_F(replaced, code_gets_a_new_rule)
{
	ASSERT_TRUE(variant->first(small_text()));
	check_relay(_metadata);
	ASSERT_TRUE(variant->second(large_text()));
	check_relay(_metadata);
}

TEST(parent_and_child_map_different_code_at_one_address)
{
	struct perf_event_attr attr = event_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK);
	int status;

	attr.sample_type = PERF_SAMPLE_CALLCHAIN;
	attr.sample_period = 1000000;
	ASSERT_GE(open_event(&attr), 0);
	place = mmap(NULL, getpagesize(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (!fork())
		_exit(!map_file(small_text()) || sample(call_relay) ||
		      count_chains(true, 4).other || unlink(file_name));
	wait(&status);
	EXPECT_EQ(status, 0);

	ASSERT_TRUE(map_file(large_text()));
	check_relay(_metadata);
	unlink(file_name);
}

#define FAULTS	100

/* The caller's text is gone, so this cannot return. */
static void truncate_and_fault(void)
{
	char *page = mmap(NULL, getpagesize(), PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (truncate(file_name, 0) || unlink(file_name))
		_exit(KSFT_FAIL);

	start_event(ring.fd);
	for (int fault = 0; fault < FAULTS; fault++) {
		*page = 1;
		madvise(page, getpagesize(), MADV_DONTNEED);
	}
	stop_event(ring.fd);
	_exit(count_chains(false, 0).other < FAULTS);
}

/* The kernel's read of the missing text faults, and that fault is itself sampled. */
TEST(page_faults_are_sampled_under_a_caller_whose_file_is_truncated)
{
	struct perf_event_attr attr = event_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS);
	typeof(small_relay) *relay;

	attr.sample_type = PERF_SAMPLE_CALLCHAIN;
	attr.sample_period = 1;
	ASSERT_EQ(ring_map(&ring, open_event(&attr)), 0);
	place = mmap(NULL, getpagesize(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	ASSERT_TRUE(map_file(small_text()));

	landmark = 1;
	relay = (void *)place + ((uintptr_t)small_relay & 1);
	relay(truncate_and_fault);
}

int main(int argc, char **argv)
{
	return run_if_kernel_reads_code(argc, argv);
}
