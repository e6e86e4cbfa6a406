/* SPDX-License-Identifier: GPL-2.0 */
/* Running with a stack pointer, a frame pointer and a link register that are made up. */
#ifndef FORGED_H
#define FORGED_H

#include <setjmp.h>
#include <signal.h>
#include <sys/time.h>
#include <ucontext.h>

#include "perf_helpers.h"

struct forgery {
	uintptr_t sp;
	uintptr_t fp;
	uintptr_t lr;
};

static struct forgery forgery;
static sigjmp_buf after_forgery;
static bool is_forged;

static inline bool forge(mcontext_t *regs)
{
#ifdef __arm__
	regs->arm_sp = forgery.sp;
	regs->arm_fp = forgery.fp;
	regs->arm_r7 = forgery.fp;
	regs->arm_lr = forgery.lr;
#elif defined(__mips__)
	regs->gregs[29] = forgery.sp;
	regs->gregs[30] = forgery.fp;
	regs->gregs[31] = forgery.lr;
#elif defined(__loongarch__)
	regs->__gregs[3] = forgery.sp;
	regs->__gregs[22] = forgery.fp;
	regs->__gregs[1] = forgery.lr;
#elif defined(__CSKYABIV2__)
	regs->__gregs.__usp = forgery.sp;
	regs->__gregs.__regs[4] = forgery.fp;
	regs->__gregs.__lr = forgery.lr;
#else
	return false;
#endif
	return true;
}

static inline void arm_timer(long microseconds)
{
	setitimer(ITIMER_VIRTUAL, &(struct itimerval){ .it_value.tv_usec = microseconds }, NULL);
}

static inline void forge_or_leave(int number, siginfo_t *info, void *context)
{
	if (is_forged || !forge(&((ucontext_t *)context)->uc_mcontext))
		siglongjmp(after_forgery, 1);
	is_forged = true;
	arm_timer(1);
}

/* The loop uses no stack, but the way out of the function does. */
static noinline __maybe_unused void spin_until_signal(void)
{
	int goes_on = 1;

	arm_timer(1);
	while (goes_on)
		keep(goes_on);
	arm_timer(0);
	keep(goes_on);
}

/* Spin for a tick or two with these registers. False on an architecture that is not known. */
static inline bool spin_with(struct forgery wanted)
{
	const struct sigaction action = {
		.sa_sigaction = forge_or_leave,
		.sa_flags = SA_SIGINFO | SA_ONSTACK,
	};
	static char stack[65536];

	forgery = wanted;
	is_forged = false;
	sigaltstack(&(stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) }, NULL);
	sigaction(SIGVTALRM, &action, NULL);
	if (!sigsetjmp(after_forgery, 1))
		spin_until_signal();
	return is_forged;
}

#endif /* FORGED_H */
