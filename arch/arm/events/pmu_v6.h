/* SPDX-License-Identifier: GPL-2.0 */
/* The PMU of the ARM11 cores: two event counters and a cycle counter. */
#ifndef __ARM_EVENTS_PMU_V6_H
#define __ARM_EVENTS_PMU_V6_H

#include "pmu_probe.h"

/* The event counters can count this as well. */
#define V6_CYCLES	0xff

/**
 * struct v6_model - one kind of core
 * @name: in sysfs
 * @map: its events
 * @silent_event: one that never happens, on which a counter stands still, or zero for none
 */
struct v6_model {
	const char *name;
	const struct hwpmu_event_map *map;
	u8 silent_event;
};

extern const struct v6_model v6_arm1136, v6_arm1156, v6_arm1176, v6_arm11mpcore;
extern struct pmu_family v6_family;

#endif /* __ARM_EVENTS_PMU_V6_H */
