// SPDX-License-Identifier: GPL-2.0
/* Finds the ARMv7 PMUs: by device tree or, where it has no node for any, by CPU ID. */
#include <linux/cpu.h>
#include <linux/of.h>
#include <linux/platform_device.h>
#include <linux/slab.h>
#include <linux/smp.h>

#include <asm/cputype.h>

#include "pmu_v7.h"

static const struct of_device_id v7_compatibles[] = {
	{ .compatible = "arm,cortex-a5-pmu", .data = &v7_cortex_a5 },
	{ .compatible = "arm,cortex-a7-pmu", .data = &v7_cortex_a7 },
	{ .compatible = "arm,cortex-a8-pmu", .data = &v7_cortex_a8 },
	{ .compatible = "arm,cortex-a9-pmu", .data = &v7_cortex_a9 },
	{ .compatible = "arm,cortex-a12-pmu", .data = &v7_cortex_a12 },
	{ .compatible = "arm,cortex-a15-pmu", .data = &v7_cortex_a15 },
	{ .compatible = "arm,cortex-a17-pmu", .data = &v7_cortex_a17 },
	{ .compatible = "qcom,krait-pmu", .data = &v7_krait },
	{ .compatible = "qcom,scorpion-pmu", .data = &v7_scorpion },
	{ .compatible = "qcom,scorpion-mp-pmu", .data = &v7_scorpion_mp },
	{ }
};

struct v7_cpu_id {
	u32 id;
	u32 mask;
	const struct v7_model *model;
};

static const struct v7_cpu_id v7_cpu_ids[] __initconst = {
	{ ARM_CPU_PART_CORTEX_A5, ARM_CPU_PART_MASK, &v7_cortex_a5 },
	{ ARM_CPU_PART_CORTEX_A7, ARM_CPU_PART_MASK, &v7_cortex_a7 },
	{ ARM_CPU_PART_CORTEX_A8, ARM_CPU_PART_MASK, &v7_cortex_a8 },
	{ ARM_CPU_PART_CORTEX_A9, ARM_CPU_PART_MASK, &v7_cortex_a9 },
	{ ARM_CPU_PART_CORTEX_A12, ARM_CPU_PART_MASK, &v7_cortex_a12 },
	{ ARM_CPU_PART_CORTEX_A15, ARM_CPU_PART_MASK, &v7_cortex_a15 },
	{ ARM_CPU_PART_CORTEX_A17, ARM_CPU_PART_MASK, &v7_cortex_a17 },
	{ ARM_CPU_PART_SCORPION, ARM_CPU_PART_MASK, &v7_scorpion_mp },
	{ 0x510f0400, 0xff0ffc00, &v7_krait },
};

static void inspect(void *data)
{
	struct v7_pmu *pmu = data;

	pmu->hw.counters = v7_read_counters();
	if (!(pmu->hw.counters & BIT(0)) || v7_events_count(&pmu->hw))
		return;

	if (pmu->secure_reg_access)
		pr_notice("%s: secure world: events other than cycles count in user mode only\n",
			  pmu->hw.name);
	else
		pr_warn("%s: events other than cycles do not count: secure world without secure-reg-access, or debug is locked\n",
			pmu->hw.name);
}

static int describe(struct v7_pmu *pmu, const struct v7_model *model)
{
	struct hwpmu *hw = &pmu->hw;

	pmu->model = model;
	hw->name = model->name;
	hw->irq_name = "arm-pmu";
	hw->ops = &v7_ops;
	hw->map = model->map;
	hw->named_events = v7_named_events;
	hw->nr_named_events = model->nr_named_events;
	hw->has_mode_filter = model->has_mode_filter;
	hw->code_bits = model->regions ? 20 : 8;
	hw->fixed_counters = BIT(V7_CYCLE_COUNTER);
	hw->width = 32;
	hw->overflow = HWPMU_OVERFLOW_WRAP;

	return smp_call_function_any(&hw->cpus, inspect, pmu, true);
}

/* The CPUs are those of @pdev, or without one, @cpus. */
static int create(const struct v7_model *model, struct platform_device *pdev,
		  const struct cpumask *cpus)
{
	struct v7_pmu *pmu = kzalloc_obj(*pmu);
	int err;

	if (!pmu)
		return -ENOMEM;

	err = hwpmu_init(&pmu->hw);
	if (err)
		goto free;

	if (pdev) {
		pmu->secure_reg_access = of_property_read_bool(pdev->dev.of_node,
							       "secure-reg-access");
		err = hwpmu_parse_platform_irqs(&pmu->hw, pdev);
	} else {
		cpumask_copy(&pmu->hw.cpus, cpus);
	}

	err = err ?: describe(pmu, model) ?: hwpmu_register(&pmu->hw);
	if (!err)
		return 0;

	hwpmu_destroy(&pmu->hw);
free:
	kfree(pmu);
	return err;
}

static int v7_probe(struct platform_device *pdev)
{
	const struct v7_model *model = of_device_get_match_data(&pdev->dev);

	if (!model)
		return -ENODEV;
	if (model == &v7_krait && of_property_read_bool(pdev->dev.of_node, "qcom,no-pc-write"))
		model = &v7_krait_no_pc_write;

	return create(model, pdev, NULL);
}

static struct platform_driver v7_driver = {
	.probe = v7_probe,
	.driver.name = "armv7-pmu",
	.driver.of_match_table = v7_compatibles,
	.driver.suppress_bind_attrs = true,
};
builtin_platform_driver(v7_driver);

static struct cpumask cpus_by_id[ARRAY_SIZE(v7_cpu_ids)] __initdata;

static void __init identify(void *unused)
{
	for (unsigned int i = 0; i < ARRAY_SIZE(v7_cpu_ids); i++) {
		if ((read_cpuid_id() & v7_cpu_ids[i].mask) == v7_cpu_ids[i].id)
			cpumask_set_cpu(smp_processor_id(), &cpus_by_id[i]);
	}
}

/* Only a CPU that is online can be asked what it is. */
static int __init v7_probe_by_id(void)
{
	struct device_node *node = of_find_matching_node(NULL, v7_compatibles);

	/* A node that is disabled says that the PMU must be left alone. */
	if (node) {
		of_node_put(node);
		return 0;
	}

	on_each_cpu(identify, NULL, true);
	for (unsigned int i = 0; i < ARRAY_SIZE(v7_cpu_ids); i++) {
		const struct v7_model *model = v7_cpu_ids[i].model;
		int err = cpumask_empty(&cpus_by_id[i]) ? 0 : create(model, NULL, &cpus_by_id[i]);

		if (err)
			pr_err("%s: cannot register: %pe\n", model->name, ERR_PTR(err));
	}
	return 0;
}
device_initcall(v7_probe_by_id);
