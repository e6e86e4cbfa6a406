// SPDX-License-Identifier: GPL-2.0
/*
 * Once loaded, takes perf's kernel call chain and the kernel's own unwinder's from the same
 * registers, in timer interrupts, NMIs and breakpoints. Writing to "stop" logs the totals.
 */
#include <linux/hw_breakpoint.h>
#include <linux/module.h>
#include <linux/perf_event.h>

#include <asm/apic.h>
#include <asm/nmi.h>
#include <asm/unwind.h>

#define MOST_FRAMES	64
#define MOST_LOGGED	20
#define TIMER_NS	97003

enum source { TIMER, NMI, BREAKPOINT, SOURCES };

static const char *const source_names[] = { "timer", "nmi", "breakpoint" };
static atomic_t chains[SOURCES], frames[SOURCES], different[SOURCES], resolved[SOURCES];
static DEFINE_PER_CPU(struct perf_event *, timers);
static struct perf_event * __percpu *breakpoints;

/* None of these is exported. */
static unsigned long walker, watched, trampoline;
module_param(walker, ulong, 0);
MODULE_PARM_DESC(walker, "the address of perf_callchain_kernel()");
module_param(watched, ulong, 0);
MODULE_PARM_DESC(watched, "the address of a function to put a breakpoint on");
module_param(trampoline, ulong, 0);
MODULE_PARM_DESC(trampoline, "the address of return_to_handler");

static unsigned int unwind(struct pt_regs *regs, bool interrupted, u64 *chain)
{
	struct unwind_state state;
	unsigned int length = 0;

	if (interrupted)
		chain[length++] = regs->ip;
	for (unwind_start(&state, current, interrupted ? regs : NULL, (void *)regs->sp);
	     length < MOST_FRAMES && unwind_get_return_address(&state); unwind_next_frame(&state))
		chain[length++] = unwind_get_return_address(&state);
	return length;
}

static noinline void compare(enum source source, struct pt_regs *regs, bool interrupted)
{
	void (*walk)(struct perf_callchain_entry_ctx *entry, struct pt_regs *regs) = (void *)walker;
	u64 buffer[1 + MOST_FRAMES] = {}, *ours = buffer + 1, theirs[MOST_FRAMES];
	struct perf_callchain_entry_ctx entry = {
		.entry = (void *)buffer,
		.max_stack = MOST_FRAMES,
	};
	const unsigned int length = unwind(regs, interrupted, theirs);
	unsigned int same = 0;

	walk(&entry, regs);
	for (; same < min(length, entry.nr); same++) {
		/* The unwinder misses the tracer's trampoline where a return probe hides it. */
		if (theirs[same] == trampoline && ours[same] != trampoline)
			atomic_inc(&resolved[source]);
		else if (ours[same] != theirs[same])
			break;
	}

	atomic_inc(&chains[source]);
	atomic_add(length, &frames[source]);
	if ((same < length || same < entry.nr) &&
	    atomic_inc_return(&different[source]) <= MOST_LOGGED)
		pr_info("difference in %s after %pS: perf has %pS, the unwinder %pS\n",
			source_names[source], (void *)(same ? ours[same - 1] : 0),
			(void *)ours[min(same, MOST_FRAMES - 1)],
			(void *)(same < length ? theirs[same] : 0));
}

/* The snapshot's chain crosses from the handler's stack to all that it has interrupted. */
static noinline void compare_both(enum source source, struct pt_regs *regs)
{
	struct pt_regs snapshot = {};

	if (!user_mode(regs))
		compare(source, regs, true);
	perf_fetch_caller_regs(&snapshot);
	compare(source, &snapshot, false);
}

static void on_timer(struct perf_event *event, struct perf_sample_data *data, struct pt_regs *regs)
{
	compare_both(TIMER, regs);
	apic->send_IPI_allbutself(NMI_VECTOR);
}

static int on_nmi(unsigned int type, struct pt_regs *regs)
{
	compare_both(NMI, regs);
	return NMI_HANDLED;
}

static void on_breakpoint(struct perf_event *event, struct perf_sample_data *data,
			  struct pt_regs *regs)
{
	compare_both(BREAKPOINT, regs);
}

static void stop(void)
{
	int cpu;

	for_each_online_cpu(cpu) {
		if (!IS_ERR_OR_NULL(per_cpu(timers, cpu)))
			perf_event_release_kernel(per_cpu(timers, cpu));
	}
	unregister_wide_hw_breakpoint(breakpoints);
	unregister_nmi_handler(NMI_LOCAL, KBUILD_MODNAME);
}

static int __init compare_chains_init(void)
{
	struct perf_event_attr breakpoint, timer = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(timer),
		.config = PERF_COUNT_SW_CPU_CLOCK,
		.sample_period = TIMER_NS,
	};
	int cpu;

	if (!walker)
		return -EINVAL;

	hw_breakpoint_init(&breakpoint);
	breakpoint.bp_addr = watched;
	breakpoint.bp_len = sizeof(long);
	breakpoint.bp_type = HW_BREAKPOINT_X;
	breakpoints = register_wide_hw_breakpoint(&breakpoint, on_breakpoint, NULL);
	if (IS_ERR_PCPU(breakpoints))
		return PTR_ERR_PCPU(breakpoints);

	register_nmi_handler(NMI_LOCAL, on_nmi, 0, KBUILD_MODNAME);
	for_each_online_cpu(cpu) {
		struct perf_event *event = perf_event_create_kernel_counter(&timer, cpu, NULL,
									    on_timer, NULL);

		per_cpu(timers, cpu) = event;
		if (IS_ERR(event)) {
			stop();
			return PTR_ERR(event);
		}
	}
	return 0;
}
module_init(compare_chains_init);

static int stop_and_report(const char *value, const struct kernel_param *param)
{
	stop();
	for (enum source source = 0; source < SOURCES; source++)
		pr_info("compared %s %d %d %d %d\n", source_names[source],
			atomic_read(&chains[source]), atomic_read(&frames[source]),
			atomic_read(&different[source]), atomic_read(&resolved[source]));
	return 0;
}

/* The lab's kernels cannot remove a module. */
module_param_call(stop, stop_and_report, NULL, NULL, 0200);

MODULE_DESCRIPTION("Compare perf's kernel call chains with the unwinder's");
MODULE_LICENSE("GPL");
