/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The instruction count of one vCPU, and an alarm on it, for PMU models.
 *
 * Under icount the vCPUs take turns on one clock, so neither that clock nor a
 * timer on it says when a given vCPU has done a given amount of work.
 */
#ifndef SYSTEM_VCPU_ICOUNT_H
#define SYSTEM_VCPU_ICOUNT_H

uint64_t vcpu_icount_get(CPUState *cpu);

/* Call fn(cpu) after @count more instructions, unless an earlier alarm is set. */
void vcpu_icount_set_alarm(CPUState *cpu, uint64_t count, void (*fn)(void *cpu));

/* Let time pass with no instruction run, as a slow device does. */
void vcpu_icount_stall(int64_t ns);

/* For the vCPU loop: before and after each turn. */
void vcpu_icount_limit_budget(CPUState *cpu);
void vcpu_icount_ring_alarm(CPUState *cpu);

#endif
