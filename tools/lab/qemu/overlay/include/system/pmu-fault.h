/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef SYSTEM_PMU_FAULT_H
#define SYSTEM_PMU_FAULT_H

/*
 * The level that a PMU's interrupt line is to have when the model wants @level.
 * @drive is called for each CPU when that changes by itself.
 */
bool pmu_fault_level(bool level, void (*drive)(void *cpu));

#endif
