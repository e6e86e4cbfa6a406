// SPDX-License-Identifier: GPL-2.0
/* Registers the PMU's device as a PXA board file does, with the interrupt of the node /pmu. */
#include <linux/module.h>
#include <linux/of.h>
#include <linux/of_irq.h>
#include <linux/platform_device.h>

static int __init add_device(void)
{
	struct device_node *node = of_find_node_by_path("/pmu");
	struct resource irq = DEFINE_RES_IRQ(node ? irq_of_parse_and_map(node, 0) : 0);

	of_node_put(node);
	return PTR_ERR_OR_ZERO(platform_device_register_simple("xscale-pmu", PLATFORM_DEVID_NONE,
							       &irq, !!irq.start));
}
module_init(add_device);

MODULE_DESCRIPTION("The XScale PMU's device, for tests");
MODULE_LICENSE("GPL");
