// SPDX-License-Identifier: GPL-2.0
/*
 * How long a Linux guest with one CPU keeps interrupts off when it takes a sample.
 *
 * The property "sample" is the address of a function that every sample passes. The log has a
 * line for each stretch with interrupts off that has entered it, with the number of instructions.
 * A block counts as a whole, by the state in which it starts. An interrupt that is pending when
 * the last one returns continues the stretch, as nothing else has had a chance to run.
 */
#include "qemu/osdep.h"
#include "cpu.h"
#include "exec/translation-block.h"
#include "hw/qdev-properties.h"
#include "qapi/error.h"
#include "tcg/tcg-op.h"
#include "exec/helper-head.h.inc"
#include "irqs-off.h"
#include "shadow-regs.h"

#define TYPE_IRQS_OFF "irqs-off"
OBJECT_DECLARE_SIMPLE_TYPE(IrqsOff, IRQS_OFF)

struct IrqsOff {
	DeviceState parent;
	uint64_t sample;
	char *log_name;
	FILE *log;
	uint64_t instructions;
	bool has_sample;
};

static IrqsOff *trace;

static void enter_block(CPUArchState *env, const TranslationBlock *tb)
{
	if (IRQS_ARE_OFF(env)) {
		trace->instructions += tb->icount;
		return;
	}

	if (trace->has_sample)
		fprintf(trace->log, "%" PRIu64 "\n", trace->instructions);
	trace->instructions = 0;
	trace->has_sample = false;
}

static void enter_sample(CPUArchState *env, const TranslationBlock *tb)
{
	trace->has_sample = true;
	enter_block(env, tb);
}

void irqs_off_gen_block(CPUState *cpu, TranslationBlock *tb, vaddr pc)
{
	static TCGHelperInfo info = {
		.name = "irqs_off",
		.flags = TCG_CALL_NO_RWG,
		.typemask = dh_typemask(void, 0) | dh_typemask(env, 1) | dh_typemask(ptr, 2),
	};

	if (trace)
		tcg_gen_call2(pc == trace->sample ? enter_sample : enter_block, &info, NULL,
			      tcgv_ptr_temp(tcg_env), tcgv_ptr_temp(tcg_constant_ptr(tb)));
}

static void irqs_off_realize(DeviceState *dev, Error **errp)
{
	IrqsOff *device = IRQS_OFF(dev);

	device->log = fopen(device->log_name ?: "", "w");
	if (!device->log) {
		error_setg_errno(errp, errno, "cannot write the log of masked interrupts");
		return;
	}
	setlinebuf(device->log);
	trace = device;
}

static const Property irqs_off_properties[] = {
	DEFINE_PROP_STRING("log", IrqsOff, log_name),
	DEFINE_PROP_UINT64("sample", IrqsOff, sample, 0),
};

static void irqs_off_class_init(ObjectClass *klass, void *data)
{
	DeviceClass *dc = DEVICE_CLASS(klass);

	dc->realize = irqs_off_realize;
	dc->hotpluggable = false;
	device_class_set_props(dc, irqs_off_properties);
}

static const TypeInfo irqs_off_types[] = {
	{
		.name = TYPE_IRQS_OFF,
		.parent = TYPE_DEVICE,
		.instance_size = sizeof(IrqsOff),
		.class_init = irqs_off_class_init,
	},
};

DEFINE_TYPES(irqs_off_types)
