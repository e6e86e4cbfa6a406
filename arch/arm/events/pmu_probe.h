/* SPDX-License-Identifier: GPL-2.0 */
/* How each family of PMUs is found: by its device or, where there is none, by CPU ID. */
#ifndef __ARM_EVENTS_PMU_PROBE_H
#define __ARM_EVENTS_PMU_PROBE_H

#include <linux/of.h>
#include <linux/perf/hwpmu.h>
#include <linux/platform_device.h>

#include <asm/cputype.h>

struct pmu_cpu_id {
	u32 id;
	u32 mask;
	const void *model;
};

#define PMU_CPU_PART(part, model)	{ ARM_CPU_PART_##part, ARM_CPU_PART_MASK, model }

/**
 * struct pmu_family - PMUs that one driver serves
 * @compatibles: with the model as their data, or nothing to leave it to @ids
 * @ids: up to an empty entry
 * @size: of the driver's own structure, which starts with its struct hwpmu
 * @describe: fills in what depends on the model. The CPUs are set, and @node may be NULL
 * @has_device: one has been offered to the driver
 */
struct pmu_family {
	const struct of_device_id *compatibles;
	const struct pmu_cpu_id *ids;
	size_t size;
	int (*describe)(struct hwpmu *pmu, const void *model, const struct device_node *node);
	bool has_device;
};

const void *pmu_family_identify(const struct pmu_family *family, u32 cpu_id);
int pmu_family_probe(struct pmu_family *family, struct platform_device *pdev);
int pmu_family_probe_by_id(const struct pmu_family *family);

#endif /* __ARM_EVENTS_PMU_PROBE_H */
