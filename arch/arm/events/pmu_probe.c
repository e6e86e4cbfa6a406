// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>
#include <linux/smp.h>

#include "pmu_probe.h"

const void *pmu_family_identify(const struct pmu_family *family, u32 cpu_id)
{
	const struct pmu_cpu_id *entry = family->ids;

	while (entry->model && (cpu_id & entry->mask) != entry->id)
		entry++;
	return entry->model;
}

/* The CPUs are those of @pdev, or without one, @cpus. */
static int create(const struct pmu_family *family, const void *model,
		  struct platform_device *pdev, const struct cpumask *cpus)
{
	struct hwpmu *pmu = kzalloc(family->size, GFP_KERNEL);
	int err;

	if (!pmu)
		return -ENOMEM;

	err = hwpmu_init(pmu);
	if (err)
		goto free;

	pmu->irq_name = "arm-pmu";
	pmu->width = 32;
	pmu->overflow = HWPMU_OVERFLOW_WRAP;
	if (pdev)
		err = hwpmu_parse_platform_irqs(pmu, pdev);
	else
		hwpmu_wire_all(pmu, HWPMU_IRQ_NONE, 0, cpus);

	err = err ?: family->describe(pmu, model, pdev ? pdev->dev.of_node : NULL) ?:
		     hwpmu_register(pmu);
	if (!err)
		return 0;

	hwpmu_destroy(pmu);
free:
	kfree(pmu);
	return err;
}

int pmu_family_probe(struct pmu_family *family, struct platform_device *pdev)
{
	const void *model = of_device_get_match_data(&pdev->dev) ?:
			    pmu_family_identify(family, read_cpuid_id());

	family->has_device = true;
	if (!model)
		return dev_err_probe(&pdev->dev, -ENODEV, "no PMU is known on CPU %#x\n",
				     read_cpuid_id());

	return create(family, model, pdev, NULL);
}

static void __init read_id(void *id)
{
	*(u32 *)id = read_cpuid_id();
}

/* Only a CPU that is online can be asked what it is. */
static const void *__init model_of(const struct pmu_family *family, unsigned int cpu)
{
	u32 id = 0;

	smp_call_function_single(cpu, read_id, &id, true);
	return pmu_family_identify(family, id);
}

/* For after the family's driver has been registered. */
int __init pmu_family_probe_by_id(const struct pmu_family *family)
{
	struct device_node *node = of_find_matching_node(NULL, family->compatibles);
	static struct cpumask cpus __initdata;

	/* A node that is disabled says that the PMU must be left alone. */
	of_node_put(node);
	if (node || family->has_device)
		return 0;

	for (const struct pmu_cpu_id *entry = family->ids; entry->model; entry++) {
		unsigned int cpu;
		int err;

		cpumask_clear(&cpus);
		for_each_online_cpu(cpu) {
			if (model_of(family, cpu) == entry->model)
				cpumask_set_cpu(cpu, &cpus);
		}

		err = cpumask_empty(&cpus) ? 0 : create(family, entry->model, NULL, &cpus);
		if (err)
			pr_err("perf: cannot register the PMU of CPUs %*pbl: %pe\n",
			       cpumask_pr_args(&cpus), ERR_PTR(err));
	}
	return 0;
}
