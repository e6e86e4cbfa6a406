// SPDX-License-Identifier: GPL-2.0-or-later
/* The CPU as an object of QEMU's. It has no migration and no gdb stub. */
#include "qemu/osdep.h"
#include "cpu.h"
#include "accel/tcg/cpu-ops.h"
#include "exec/translation-block.h"
#include "hw/core/sysemu-cpu-ops.h"
#include "hw/qdev-properties.h"
#include "qapi/error.h"
#include "qemu/qemu-print.h"

static void set_pc(CPUState *cs, vaddr pc)
{
	cpu_env(cs)->pc = pc;
}

static vaddr get_pc(CPUState *cs)
{
	return cpu_env(cs)->pc;
}

static void go_back_to(CPUState *cs, const TranslationBlock *tb, const uint64_t *insn_start)
{
	set_pc(cs, insn_start[0]);
}

/* Linux waits with interrupts off. */
static bool is_woken(CPUState *cs)
{
	return cs->interrupt_request & CPU_INTERRUPT_HARD;
}

static int mmu_index(CPUState *cs, bool ifetch)
{
	return csky_in_user_mode(cpu_env(cs)) ? MMU_USER_IDX : MMU_KERNEL_IDX;
}

static void dump(CPUState *cs, FILE *file, int flags)
{
	const CPUArchState *env = cpu_env(cs);

	qemu_fprintf(file, "pc %08x psr %08x epc %08x epsr %08x\n", env->pc, csky_get_psr(env),
		     env->cr[CR_EPC], env->cr[CR_EPSR]);
	for (int reg = 0; reg < 32; reg++)
		qemu_fprintf(file, "r%-2d %08x%c", reg, env->regs[reg], reg % 8 == 7 ? '\n' : ' ');
}

static void set_irq(void *cpu, int line, int level)
{
	if (level)
		cpu_interrupt(cpu, CPU_INTERRUPT_HARD);
	else
		cpu_reset_interrupt(cpu, CPU_INTERRUPT_HARD);
}

static void reset(Object *object, ResetType type)
{
	CSKYCPU *cpu = CSKY_CPU(object);

	CSKY_CPU_GET_CLASS(object)->parent_phases.hold(object, type);
	cpu->env = (CPUArchState){
		.cr = { [CR_PSR] = PSR_S, [CR_INTC_BASE] = cpu->intc_base },
		.reserved_address = -1,
	};
}

static void realize(DeviceState *dev, Error **errp)
{
	ERRP_GUARD();
	CSKYCPU *cpu = CSKY_CPU(dev);

	if (cpu->pmu_width < 2 || cpu->pmu_width > 64) {
		error_setg(errp, "pmu-width must be from 2 to 64");
		return;
	}
	if (!cpu_exec_realizefn(CPU(dev), errp))
		return;

	csky_timer_init(cpu);
	qemu_init_vcpu(CPU(dev));
	CSKY_CPU_GET_CLASS(dev)->parent_realize(dev, errp);
}

static void init(Object *object)
{
	qdev_init_gpio_in(DEVICE(object), set_irq, 1);
	qdev_init_gpio_out(DEVICE(object), CSKY_CPU(object)->lines, CSKY_LINES);
}

static ObjectClass *class_by_name(const char *model)
{
	return strcmp(model, "ck860") ? NULL : object_class_by_name(TYPE_CSKY_CPU);
}

static const Property properties[] = {
	DEFINE_PROP_UINT32("intc-base", CSKYCPU, intc_base, 0),
	DEFINE_PROP_UINT32("pmu-width", CSKYCPU, pmu_width, 48),
};

static void class_init(ObjectClass *klass, void *data)
{
	static const struct SysemuCPUOps system_ops = {
		.has_work = is_woken,
		.get_phys_page_debug = csky_debug_page,
	};
	static const TCGCPUOps tcg_ops = {
		.initialize = csky_translate_init,
		.translate_code = csky_translate,
		.restore_state_to_opc = go_back_to,
		.tlb_fill = csky_tlb_fill,
		.do_interrupt = csky_take_exception,
		.cpu_exec_interrupt = csky_take_interrupt,
		.cpu_exec_halt = is_woken,
	};
	CSKYCPUClass *csky = CSKY_CPU_CLASS(klass);
	CPUClass *cc = CPU_CLASS(klass);

	device_class_set_parent_realize(DEVICE_CLASS(klass), realize, &csky->parent_realize);
	device_class_set_props(DEVICE_CLASS(klass), properties);
	resettable_class_set_parent_phases(RESETTABLE_CLASS(klass), NULL, reset, NULL,
					   &csky->parent_phases);
	cc->tcg_ops = &tcg_ops;
	cc->sysemu_ops = &system_ops;
	cc->class_by_name = class_by_name;
	cc->dump_state = dump;
	cc->mmu_index = mmu_index;
	cc->get_pc = get_pc;
	cc->set_pc = set_pc;
}

static const TypeInfo csky_types[] = {
	{
		.name = TYPE_CSKY_CPU,
		.parent = TYPE_CPU,
		.instance_size = sizeof(CSKYCPU),
		.instance_align = __alignof__(CSKYCPU),
		.instance_init = init,
		.class_size = sizeof(CSKYCPUClass),
		.class_init = class_init,
	},
};

DEFINE_TYPES(csky_types)
