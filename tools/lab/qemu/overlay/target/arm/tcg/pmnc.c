// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * One bit starts and stops all counters, and there is no mode filter. A cycle
 * is an instruction, and no other event is counted.
 */
#include "qemu/osdep.h"
#include "cpu.h"
#include "cpregs.h"
#include "hw/irq.h"
#include "system/cpu-timers.h"
#include "system/pmu-fault.h"
#include "system/vcpu-icount.h"
#include "trace/trace-root.h"

#define ENABLE		BIT(0)
#define ZERO_EVENTS	BIT(1)
#define ZERO_CYCLES	BIT(2)
#define DIVIDE		BIT(3)
#define DIVIDER_BITS	6
#define INTERRUPTS_AT	4
#define FLAGS_AT	8
#define XSCALE2_ID	0x14000000
#define EVERY_CYCLE	0xff

enum reg { COUNT, CONTROL = PMNC_COUNTERS, INTERRUPTS, FLAGS, EVENTS };

struct pmnc_model {
	uint32_t id;
	uint32_t id_mask;
	unsigned int counters;
	uint8_t instructions;
	uint8_t event_at[PMNC_COUNTERS];
	bool xscale;
};

static const struct pmnc_model models[] = {
	{ 0x4100b360, 0xff00fff0, 3, 0x07, { 0, 20, 12 } },			/* ARM1136 */
	{ 0x4100b760, 0xff00fff0, 3, 0x07, { 0, 20, 12 } },			/* ARM1176 */
	{ 0x4100b020, 0xff00fff0, 3, 0x08, { 0, 20, 12 } },			/* ARM11MPCore */
	{ 0x69052000, 0xffffe000, 3, 0x07, { 0, 12, 20 }, .xscale = true },
	{ 0x69054000, 0xffffe000, 5, 0x07, { 0, 0, 8, 16, 24 }, .xscale = true },
};

/* Only XScale 2 has registers apart from PMNC for events, interrupts and flags. */
static bool all_in_pmnc(const struct pmnc *pmu)
{
	return pmu->model->counters == 3;
}

/* In PMNC, the cycle counter's bit comes after the other two. */
static uint32_t to_pmnc(uint32_t counters)
{
	return counters >> 1 | (counters & 1) << 2;
}

static uint32_t from_pmnc(uint32_t value, unsigned int at)
{
	return extract32(value, at, 2) << 1 | extract32(value, at + 2, 1);
}

static bool is_counting(const struct pmnc *pmu, unsigned int n)
{
	return pmu->enabled && (!n || pmu->events[n] == pmu->model->instructions ||
				(pmu->events[n] == EVERY_CYCLE && !pmu->model->xscale));
}

static unsigned int divider_bits(const struct pmnc *pmu, unsigned int n)
{
	return !n && pmu->divided ? DIVIDER_BITS : 0;
}

static void settle(ARMCPU *cpu)
{
	uint64_t now = vcpu_icount_get(CPU(cpu));
	struct pmnc *pmu = &cpu->pmnc;

	for (unsigned int n = 0; n < pmu->model->counters; n++) {
		unsigned int shift = divider_bits(pmu, n);
		uint64_t count = pmu->counts[n] + (now >> shift) - (pmu->settled_icount >> shift);

		if (is_counting(pmu, n)) {
			pmu->counts[n] = count;
			pmu->flags |= (count > UINT32_MAX) << n;
		}
	}
	pmu->settled_icount = now;
}

static void update(void *opaque)
{
	ARMCPU *cpu = opaque;
	struct pmnc *pmu = &cpu->pmnc;

	settle(cpu);
	qemu_set_irq(cpu->pmu_interrupt, pmu_fault_level(pmu->flags & pmu->interrupts, update));
	for (unsigned int n = 0; n < pmu->model->counters; n++) {
		if (is_counting(pmu, n) && (pmu->interrupts & BIT(n)))
			vcpu_icount_set_alarm(CPU(cpu), BIT_ULL(32) - pmu->counts[n], update);
	}
}

static uint32_t event_fields(const struct pmnc *pmu)
{
	uint32_t value = 0;

	for (unsigned int n = 1; n < pmu->model->counters; n++)
		value |= (uint32_t)pmu->events[n] << pmu->model->event_at[n];
	return value;
}

static void set_events(struct pmnc *pmu, uint32_t value)
{
	for (unsigned int n = 1; n < pmu->model->counters; n++)
		pmu->events[n] = value >> pmu->model->event_at[n];
}

static uint32_t read_control(const struct pmnc *pmu)
{
	uint32_t value = (pmu->enabled ? ENABLE : 0) | (pmu->divided ? DIVIDE : 0);

	if (!all_in_pmnc(pmu))
		return value | XSCALE2_ID;

	return value | event_fields(pmu) | to_pmnc(pmu->interrupts) << INTERRUPTS_AT |
	       to_pmnc(pmu->flags) << FLAGS_AT;
}

static void write_control(struct pmnc *pmu, uint32_t value)
{
	pmu->enabled = value & ENABLE;
	pmu->divided = value & DIVIDE;
	for (unsigned int n = 0; n < pmu->model->counters; n++) {
		if (value & (n ? ZERO_EVENTS : ZERO_CYCLES))
			pmu->counts[n] = 0;
	}
	if (all_in_pmnc(pmu)) {
		set_events(pmu, value);
		pmu->interrupts = from_pmnc(value, INTERRUPTS_AT);
		pmu->flags &= ~from_pmnc(value, FLAGS_AT);
	}
}

static uint64_t pmnc_read(CPUARMState *env, const ARMCPRegInfo *info)
{
	const struct pmnc *pmu = &env_archcpu(env)->pmnc;
	enum reg reg = (uintptr_t)info->opaque;

	settle(env_archcpu(env));
	switch (reg) {
	case CONTROL:
		return read_control(pmu);
	case INTERRUPTS:
		return pmu->interrupts;
	case FLAGS:
		return pmu->flags;
	case EVENTS:
		return event_fields(pmu);
	default:
		return pmu->counts[reg];
	}
}

/* For the trace: the event, then a digit for the divider and one for the interrupt. */
static uint32_t control_of(const struct pmnc *pmu, unsigned int n)
{
	return pmu->events[n] << 8 | !!divider_bits(pmu, n) << 4 | extract32(pmu->interrupts, n, 1);
}

static void pmnc_write(CPUARMState *env, const ARMCPRegInfo *info, uint64_t value)
{
	ARMCPU *cpu = env_archcpu(env);
	struct pmnc *pmu = &cpu->pmnc, before = *pmu;
	enum reg reg = (uintptr_t)info->opaque;

	settle(cpu);
	switch (reg) {
	case CONTROL:
		write_control(pmu, value);
		break;
	case INTERRUPTS:
		pmu->interrupts = extract32(value, 0, PMNC_COUNTERS);
		break;
	case FLAGS:
		pmu->flags &= ~value;
		break;
	case EVENTS:
		set_events(pmu, value);
		break;
	default:
		pmu->counts[reg] = value;
		trace_lab_pmu_write("count", reg, pmu->counts[reg]);
	}

	for (unsigned int n = 0; n < pmu->model->counters; n++) {
		if (control_of(pmu, n) != control_of(&before, n))
			trace_lab_pmu_write("control", n, control_of(pmu, n));
	}
	update(cpu);
}

static void pmnc_reset(CPUARMState *env, const ARMCPRegInfo *info)
{
	struct pmnc *pmu = &env_archcpu(env)->pmnc;

	pmu->enabled = pmu->left_on;
	pmu->divided = pmu->left_on;
	pmu->interrupts = pmu->left_on ? BIT(pmu->model->counters) - 1 : 0;
}

#define REG(reg, coprocessor, n, m, op2) {						\
	.name = "PMU " #reg, .cp = coprocessor, .crn = n, .crm = m, .opc2 = op2,	\
	.access = PL1_RW, .type = ARM_CP_IO | ARM_CP_NO_RAW | ARM_CP_OVERRIDE,		\
	.opaque = (void *)(reg),							\
	.readfn = pmnc_read, .writefn = pmnc_write, .resetfn = pmnc_reset,		\
}

static const ARMCPRegInfo arm11_regs[] = {
	REG(CONTROL, 15, 15, 12, 0), REG(COUNT, 15, 15, 12, 1),
	REG(COUNT + 1, 15, 15, 12, 2), REG(COUNT + 2, 15, 15, 12, 3),
};

static const ARMCPRegInfo xscale1_regs[] = {
	REG(CONTROL, 14, 0, 0, 0), REG(COUNT, 14, 1, 0, 0),
	REG(COUNT + 1, 14, 2, 0, 0), REG(COUNT + 2, 14, 3, 0, 0),
};

static const ARMCPRegInfo xscale2_regs[] = {
	REG(CONTROL, 14, 0, 1, 0), REG(COUNT, 14, 1, 1, 0), REG(INTERRUPTS, 14, 4, 1, 0),
	REG(FLAGS, 14, 5, 1, 0), REG(EVENTS, 14, 8, 1, 0),
	REG(COUNT + 1, 14, 0, 2, 0), REG(COUNT + 2, 14, 1, 2, 0),
	REG(COUNT + 3, 14, 2, 2, 0), REG(COUNT + 4, 14, 3, 2, 0),
};

/* The rest of CP14 that Linux needs: it idles through this. */
static const ARMCPRegInfo xscale_power_mode = {
	.name = "PWRMODE", .cp = 14, .crn = 7, .access = PL1_W, .type = ARM_CP_WFI,
};

void pmnc_define(ARMCPU *cpu)
{
	struct pmnc *pmu = &cpu->pmnc;

	for (unsigned int i = 0; i < ARRAY_SIZE(models) && icount_enabled(); i++) {
		if ((cpu->midr & models[i].id_mask) == models[i].id)
			pmu->model = &models[i];
	}
	if (!pmu->model)
		return;

	if (!pmu->model->xscale) {
		define_arm_cp_regs(cpu, arm11_regs);
		return;
	}
	define_one_arm_cp_reg(cpu, &xscale_power_mode);
	if (all_in_pmnc(pmu))
		define_arm_cp_regs(cpu, xscale1_regs);
	else
		define_arm_cp_regs(cpu, xscale2_regs);
}
