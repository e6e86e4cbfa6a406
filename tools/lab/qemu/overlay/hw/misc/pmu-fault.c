// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Makes the overflow interrupt of every PMU model misbehave, once it has been raised "after"
 * times. "kind" is spurious for short pulses, missing for a gap that recurs, or stuck.
 */
#include "qemu/osdep.h"
#include "hw/core/cpu.h"
#include "hw/qdev-properties.h"
#include "qapi/error.h"
#include "qemu/timer.h"
#include "system/pmu-fault.h"

#define TYPE_PMU_FAULT "pmu-fault"
OBJECT_DECLARE_SIMPLE_TYPE(PmuFault, PMU_FAULT)

#define PULSE_NS	20011
#define PULSE_GAP_NS	4999963
#define MISSING_NS	1200000000

enum kind { SPURIOUS, STUCK, MISSING, KINDS };

struct PmuFault {
	DeviceState parent;
	char *name;
	uint32_t after;
	enum kind kind;
	uint32_t raised;
	bool was_raised;
	bool is_active;
	QEMUTimer *timer;
	void (*drive)(void *cpu);
};

static PmuFault *fault;

static void toggle_in(int64_t ns)
{
	timer_mod(fault->timer, qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL) + ns);
}

static void toggle(void *unused)
{
	CPUState *cpu;

	fault->is_active = !fault->is_active;
	if (fault->kind == SPURIOUS)
		toggle_in(fault->is_active ? PULSE_NS : PULSE_GAP_NS);
	else if (fault->kind == MISSING && fault->is_active)
		toggle_in(MISSING_NS);
	else if (fault->kind == MISSING)
		fault->raised = 0;

	CPU_FOREACH(cpu)
		fault->drive(cpu);
}

bool pmu_fault_level(bool level, void (*drive)(void *cpu))
{
	if (!fault)
		return level;

	fault->drive = drive;
	fault->raised += level && !fault->was_raised;
	fault->was_raised = level;
	if (fault->raised >= fault->after && !fault->is_active && !timer_pending(fault->timer))
		toggle_in(1);

	return fault->is_active ? fault->kind != MISSING : level;
}

static void pmu_fault_realize(DeviceState *dev, Error **errp)
{
	static const char *const names[KINDS] = { "spurious", "stuck", "missing" };

	fault = PMU_FAULT(dev);
	fault->timer = timer_new_ns(QEMU_CLOCK_VIRTUAL, toggle, NULL);
	while (fault->kind < KINDS && g_strcmp0(fault->name, names[fault->kind]))
		fault->kind++;
	if (fault->kind == KINDS)
		error_setg(errp, "kind must be spurious, stuck or missing");
}

static const Property pmu_fault_properties[] = {
	DEFINE_PROP_STRING("kind", PmuFault, name),
	DEFINE_PROP_UINT32("after", PmuFault, after, 100),
};

static void pmu_fault_class_init(ObjectClass *klass, void *data)
{
	DeviceClass *dc = DEVICE_CLASS(klass);

	dc->realize = pmu_fault_realize;
	dc->hotpluggable = false;
	device_class_set_props(dc, pmu_fault_properties);
}

static const TypeInfo pmu_fault_types[] = {
	{
		.name = TYPE_PMU_FAULT,
		.parent = TYPE_DEVICE,
		.instance_size = sizeof(PmuFault),
		.class_init = pmu_fault_class_init,
	},
};

DEFINE_TYPES(pmu_fault_types)
