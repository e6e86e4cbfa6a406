// SPDX-License-Identifier: GPL-2.0
/*
 * The blocks of kernel code that a Linux guest with one CPU runs to take a sample.
 *
 * The device's properties are the addresses of the functions that begin and end an interrupt,
 * and of the one that every sample passes. A line of the log has the number of a sample, and
 * then ADDRESS:INSTRUCTIONS:LOADS for each block of its interrupt.
 */
#include "qemu/osdep.h"
#include "cpu.h"
#include "hw/qdev-properties.h"
#include "qapi/error.h"
#include "tcg/tcg-op.h"
#include "exec/helper-head.h.inc"
#include "block-trace.h"
#include "shadow-regs.h"

#define TYPE_BLOCK_TRACE "block-trace"
OBJECT_DECLARE_SIMPLE_TYPE(BlockTrace, BLOCK_TRACE)

struct traced_block {
	vaddr pc;
	unsigned int instructions;
	unsigned int loads;
};

struct BlockTrace {
	DeviceState parent;
	uint64_t enter[2];
	uint64_t leave[2];
	uint64_t sample;
	uint32_t one_in;
	char *log_name;
	FILE *log;
	GPtrArray *blocks;
	unsigned int samples;
	bool has_sample;
};

static BlockTrace *trace;

static void log_interrupt(void)
{
	fprintf(trace->log, "%u", trace->samples);
	for (guint i = 0; i < trace->blocks->len; i++) {
		const struct traced_block *block = trace->blocks->pdata[i];

		fprintf(trace->log, " %" VADDR_PRIx ":%u:%u", block->pc, block->instructions,
			block->loads);
	}
	fputc('\n', trace->log);
	fflush(trace->log);
}

static void enter_block(struct traced_block *block)
{
	const vaddr pc = block->pc;

	if (!trace->blocks->len && pc != trace->enter[0] && pc != trace->enter[1])
		return;

	if (pc == trace->sample) {
		trace->samples++;
		trace->has_sample = true;
	}
	g_ptr_array_add(trace->blocks, block);

	if (pc == trace->leave[0] || pc == trace->leave[1]) {
		if (trace->has_sample && !(trace->samples % trace->one_in))
			log_interrupt();
		g_ptr_array_set_size(trace->blocks, 0);
		trace->has_sample = false;
	}
}

struct traced_block *block_trace_begin(CPUState *cpu, vaddr pc)
{
	static TCGHelperInfo info = {
		.name = "block_trace",
		.flags = TCG_CALL_NO_RWG,
		.typemask = dh_typemask(void, 0) | dh_typemask(ptr, 1),
	};
	struct traced_block *block;

	if (!trace || IN_USER_MODE(cpu_env(cpu)))
		return NULL;

	block = g_new0(struct traced_block, 1);
	block->pc = pc;
	tcg_gen_call1(enter_block, &info, NULL, tcgv_ptr_temp(tcg_constant_ptr(block)));
	return block;
}

/* A load that is conditional counts as if it ran, and one of several registers as several. */
void block_trace_end(struct traced_block *block, unsigned int instructions)
{
	const TCGOp *op;

	if (!block)
		return;

	block->instructions = instructions;
	QTAILQ_FOREACH(op, &tcg_ctx->ops, link)
		block->loads += op->opc == INDEX_op_qemu_ld_i32 || op->opc == INDEX_op_qemu_ld_i64;
}

static void block_trace_realize(DeviceState *dev, Error **errp)
{
	BlockTrace *device = BLOCK_TRACE(dev);

	device->log = fopen(device->log_name ?: "", "w");
	if (!device->log) {
		error_setg_errno(errp, errno, "cannot write the trace of blocks");
		return;
	}
	device->one_in = MAX(device->one_in, 1);
	device->blocks = g_ptr_array_new();
	trace = device;
}

static const Property block_trace_properties[] = {
	DEFINE_PROP_STRING("log", BlockTrace, log_name),
	DEFINE_PROP_UINT64("irq_enter", BlockTrace, enter[0], 0),
	DEFINE_PROP_UINT64("irq_enter_rcu", BlockTrace, enter[1], 0),
	DEFINE_PROP_UINT64("irq_exit", BlockTrace, leave[0], 0),
	DEFINE_PROP_UINT64("irq_exit_rcu", BlockTrace, leave[1], 0),
	DEFINE_PROP_UINT64("sample", BlockTrace, sample, 0),
	DEFINE_PROP_UINT32("one-in", BlockTrace, one_in, 1),
};

static void block_trace_class_init(ObjectClass *klass, void *data)
{
	DeviceClass *dc = DEVICE_CLASS(klass);

	dc->realize = block_trace_realize;
	dc->hotpluggable = false;
	device_class_set_props(dc, block_trace_properties);
}

static const TypeInfo block_trace_types[] = {
	{
		.name = TYPE_BLOCK_TRACE,
		.parent = TYPE_DEVICE,
		.instance_size = sizeof(BlockTrace),
		.class_init = block_trace_class_init,
	},
};

DEFINE_TYPES(block_trace_types)
