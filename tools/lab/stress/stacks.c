// SPDX-License-Identifier: GPL-2.0
/* Stacks and code that lead a walk astray. */
#include "stress.h"
#include "forged.h"

#define STACK_BYTES	(256 * 1024)
#define DEPTH		150

static ucontext_t outside, coroutine;
static uintptr_t *stack;
static char *copy, *device;

static size_t text_size(void)
{
	return __etext - __executable_start;
}

/* Change this program's text here and there, but keep most of its calls and prologues. */
static void rewrite_copy(void)
{
	for (int i = 0; i < 3000; i++)
		copy[below(text_size())] = random();
}

/* As a JIT has it, or as a file that is cut short or written to once it has been read. */
static void copy_text(void)
{
	char name[] = "/tmp/stress.XXXXXX";
	int fd;

	copy = map(text_size(), PROT_READ | PROT_WRITE | PROT_EXEC, MAP_SHARED, -1);
	memcpy(copy, __executable_start, text_size());
	rewrite_copy();
	if (one_in(2)) {
		if (!fork()) {
			rewrite_copy();
			_exit(0);
		}
		return;
	}

	fd = mkstemp(name);
	if (write(fd, copy, text_size()) < 0 || close(fd))
		return;
	copy = map(text_size(), PROT_READ | PROT_EXEC, MAP_PRIVATE, open(name, O_RDONLY));
	if (fork())
		return;

	/* This happens at some time during the walks. */
	usleep(below(5000));
	if (one_in(3) && truncate(name, below(text_size())))
		warn("%s", name);
	if (one_in(3) && write(open(name, O_WRONLY), __executable_start + 4, text_size() / 2) < 0)
		warn("%s", name);
	usleep(20000);
	_exit(unlink(name));
}

/* The kernel's command line gives init the address of the lab port, which is harmless to read. */
static void map_device(void)
{
	const int fd = open("/dev/mem", O_RDONLY);

	device = mmap(NULL, getpagesize(), PROT_READ | PROT_EXEC, MAP_SHARED, fd,
		      strtoul(getenv("lab_port"), NULL, 0));
	close(fd);
}

static uintptr_t in_stack(void)
{
	return (uintptr_t)stack + below(STACK_BYTES);
}

static uintptr_t misleading_word(void)
{
	switch (below(16)) {
	case 0:
		return random_bits();
	case 1:
		return -(uintptr_t)below(1 << below(31));
	case 2:
		return in_stack();
	case 3:
	case 4:
		return in_stack() & -16;
	case 5:
		return below(64);
	case 6:
		return (uintptr_t)device + (below(getpagesize()) & -16);
	default:
		return (uintptr_t)copy + (below(text_size()) & (one_in(2) ? -4 : -1));
	}
}

static void spoil(uintptr_t *from, uintptr_t *to)
{
	const unsigned int rarity = 1 << below(7);

	for (uintptr_t *word = from; word < to; word++) {
		if (*word - (uintptr_t)__executable_start < text_size())
			*word += copy - __executable_start;
		if (one_in(rarity))
			*word = one_in(8) ? (uintptr_t)word : misleading_word();
	}
}

static noinline void at_the_bottom(void)
{
	uintptr_t *above = (uintptr_t *)__builtin_frame_address(0) + 64;
	uintptr_t *top = stack + STACK_BYTES / sizeof(*stack);
	char *pages = (char *)(((uintptr_t)above + getpagesize()) & -getpagesize());

	run_instructions(300000);
	if (one_in(4))
		madvise(pages, (char *)top - pages, MADV_PAGEOUT);
	else if (one_in(4))
		munmap(pages, (char *)top - pages);
	else
		spoil(above, top);
	run_instructions(2000000);
	setcontext(&outside);
}

static noinline void descend(int depth)
{
	char *room = alloca(depth % 3 ? 16 : 400);

	keep(room);
	if (depth % 50 == 1)
		swapcontext(&coroutine, &outside);
	if (depth)
		descend(depth - 1);
	else
		at_the_bottom();
	keep(room);
}

static void run_on_spoilt_stack(void)
{
	stack = map(STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE, -1);
	map_device();
	copy_text();
	sample_this_task(100003 + below(100000));

	getcontext(&coroutine);
	coroutine.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = STACK_BYTES };
	makecontext(&coroutine, (void (*)(void))descend, 1, DEPTH);
	for (int turn = 0; turn <= DEPTH / 50; turn++)
		swapcontext(&outside, &coroutine);

	stack = map(STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE, -1);
	spoil(stack, stack + STACK_BYTES / sizeof(*stack) / 8);
	spin_with((struct forgery){
		one_in(2) ? misleading_word() : (uintptr_t)(stack + below(4096)),
		misleading_word(), misleading_word(),
	});
}

void spoil_stacks(void)
{
	in_child(run_on_spoilt_stack);
}
