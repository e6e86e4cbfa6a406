// SPDX-License-Identifier: GPL-2.0
/*
 * One event on one counter: counts, periods and samples.
 *
 * No overflow interrupt here is an NMI, and all of this runs with interrupts
 * off, so nothing races with it.
 */
#include <linux/minmax.h>

#include "internal.h"

/* Add to the event what its counter has gained. */
void hwpmu_fold(struct hwpmu *pmu, struct perf_event *event)
{
	struct hw_perf_event *hw = &event->hw;
	u64 now = pmu->ops->read(pmu, hw->idx);
	u64 gain = (now - local64_read(&hw->prev_count)) & pmu->mask;

	local64_set(&hw->prev_count, now);
	local64_add(gain, &event->count);
	local64_sub(gain, &hw->period_left);
	to_hwpmu_event(event)->counted += gain;
}

/* Set the counter to overflow at the end of the period, or as far towards it as it can. */
void hwpmu_load(struct hwpmu *pmu, struct perf_event *event)
{
	struct hw_perf_event *hw = &event->hw;
	s64 left = clamp_t(s64, local64_read(&hw->period_left), 1, hwpmu_longest_period(pmu));
	u64 value = (pmu->overflow_value - left) & pmu->mask;

	local64_set(&hw->prev_count, value);
	pmu->ops->write(pmu, hw->idx, value);
}

/* What ran past the end of a period counts towards the next, unless it is a whole one. */
void hwpmu_next_period(struct perf_event *event)
{
	struct hw_perf_event *hw = &event->hw;
	s64 left = local64_read(&hw->period_left) + hw->sample_period;

	local64_set(&hw->period_left, left > 0 ? left : hw->sample_period);
	hw->last_period = hw->sample_period;
}

static void enable(struct hwpmu *pmu, struct perf_event *event)
{
	pmu->ops->enable(pmu, event->hw.idx, &to_hwpmu_event(event)->config,
			 pmu->wiring != HWPMU_IRQ_NONE);
}

/* Without a global enable, a pause is made of disabled counters. */
static bool held_by_pause(const struct hwpmu_cpu *cpu)
{
	return cpu->paused && !cpu->pmu->ops->run;
}

void hwpmu_engage(struct hwpmu_cpu *cpu, struct perf_event *event)
{
	if (cpu->pmu->ops->select)
		cpu->pmu->ops->select(cpu->pmu, event->hw.idx, &to_hwpmu_event(event)->config);
	hwpmu_load(cpu->pmu, event);
	if (!held_by_pause(cpu))
		enable(cpu->pmu, event);
}

void hwpmu_disengage(struct hwpmu_cpu *cpu, struct perf_event *event)
{
	if (!held_by_pause(cpu))
		cpu->pmu->ops->disable(cpu->pmu, event->hw.idx);
	hwpmu_fold(cpu->pmu, event);
}

void hwpmu_set_paused(struct hwpmu_cpu *cpu, bool paused)
{
	struct hwpmu *pmu = cpu->pmu;

	if (pmu->ops->run) {
		bool counting = !paused && cpu->used;

		if (cpu->counting != counting)
			pmu->ops->run(pmu, counting);
		cpu->counting = counting;
	} else if (cpu->paused != paused) {
		for (u32 set = cpu->running; set;) {
			unsigned int counter = hwpmu_take_counter(&set);

			if (paused)
				pmu->ops->disable(pmu, counter);
			else
				enable(pmu, cpu->events[counter]);
		}
	}
	cpu->paused = paused;
}

/* perf may stop and start this event and its siblings before this returns. */
void hwpmu_sample(struct perf_event *event, u64 period, struct pt_regs *regs)
{
	struct hwpmu_event *state = to_hwpmu_event(event);
	struct perf_sample_data data;

	state->at_sample = state->counted;
	perf_sample_data_init(&data, 0, period);
	if (perf_event_overflow(event, &data, regs))
		event->pmu->stop(event, 0);
}
