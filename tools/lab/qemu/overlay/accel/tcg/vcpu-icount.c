// SPDX-License-Identifier: GPL-2.0-or-later
#include "qemu/osdep.h"
#include "qemu/seqlock.h"
#include "hw/core/cpu.h"
#include "system/cpu-timers.h"
#include "system/cpu-timers-internal.h"
#include "system/vcpu-icount.h"

uint64_t vcpu_icount_get(CPUState *cpu)
{
	/* Reading the global count settles the running vCPU's account. */
	icount_get_raw();
	return cpu->icount_retired;
}

void vcpu_icount_set_alarm(CPUState *cpu, uint64_t count, void (*fn)(void *cpu))
{
	uint64_t when = vcpu_icount_get(cpu) + count;

	if (cpu->icount_alarm_fn && cpu->icount_alarm <= when)
		return;

	cpu->icount_alarm = when;
	cpu->icount_alarm_fn = fn;
	vcpu_icount_limit_budget(cpu);
}

void vcpu_icount_stall(int64_t ns)
{
	seqlock_write_lock(&timers_state.vm_clock_seqlock, &timers_state.vm_clock_lock);
	timers_state.qemu_icount_bias += ns;
	seqlock_write_unlock(&timers_state.vm_clock_seqlock, &timers_state.vm_clock_lock);
	/* The turn was measured to end at the next timer, which may now be due. */
	if (current_cpu)
		cpu_exit(current_cpu);
}

/* Ends the vCPU's turn on the instruction at which its alarm is due. */
void vcpu_icount_limit_budget(CPUState *cpu)
{
	int64_t left = MAX((int64_t)(cpu->icount_alarm - cpu->icount_retired), 0);

	if (!cpu->icount_alarm_fn || left >= cpu->icount_budget)
		return;

	cpu->icount_budget = left;
	cpu->neg.icount_decr.u16.low = MIN(left, UINT16_MAX);
	cpu->icount_extra = left - cpu->neg.icount_decr.u16.low;
}

void vcpu_icount_ring_alarm(CPUState *cpu)
{
	void (*fn)(void *cpu) = cpu->icount_alarm_fn;

	if (fn && cpu->icount_retired >= cpu->icount_alarm) {
		cpu->icount_alarm_fn = NULL;
		fn(cpu);
	}
}
