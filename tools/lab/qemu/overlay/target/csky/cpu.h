/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A CK860 with no FPU, as far as Linux and GCC show what it does. */
#ifndef CSKY_CPU_H
#define CSKY_CPU_H

#include "hw/core/cpu.h"
#include "exec/cpu-defs.h"

#define TYPE_CSKY_CPU		"ck860-csky-cpu"
#define CPU_RESOLVING_TYPE	TYPE_CSKY_CPU
OBJECT_DECLARE_CPU_TYPE(CSKYCPU, CSKYCPUClass, CSKY_CPU)

#define CSKY_SP			14
#define CSKY_LR			15

#define PSR_C			BIT(0)
#define PSR_IE			BIT(6)
#define PSR_EE			BIT(8)
#define PSR_STEP		BIT(14)
#define PSR_TRACE		(PSR_STEP | BIT(15))
#define PSR_VECTOR_SHIFT	16
#define PSR_S			BIT(31)

#define CR(number, bank)	((bank) << 5 | (number))
#define CR_PSR			CR(0, 0)
#define CR_VBR			CR(1, 0)
#define CR_EPSR			CR(2, 0)
#define CR_EPC			CR(4, 0)
#define CR_CCR			CR(18, 0)
#define CR_RESET_VECTORS	CR(28, 0)
#define CR_RELEASED_CPUS	CR(29, 0)
#define CR_USP			CR(14, 1)
#define CR_INTC_BASE		CR(31, 14)
#define BANK_TIMER		14
#define BANK_MMU		15

#define CSKY_TIMER_HZ		100000000

enum csky_vector {
	VECTOR_ACCESS = 2,
	VECTOR_DIVIDE = 3,
	VECTOR_ILLEGAL = 4,
	VECTOR_PRIVILEGE = 5,
	VECTOR_TRACE = 6,
	VECTOR_BREAKPOINT = 7,
	VECTOR_INTERRUPT = 10,
	VECTOR_CLEAN_PAGE = 15,
	VECTOR_TRAP0 = 16,
	VECTOR_INVALID_LOAD = 20,
	VECTOR_INVALID_STORE = 21,
};

enum { MMU_KERNEL_IDX, MMU_USER_IDX };
enum { CSKY_LINE_TIMER, CSKY_LINE_PMU, CSKY_LINES };

struct csky_pmu {
	uint32_t control;
	uint32_t enabled;
	uint32_t interrupts;
	uint32_t overflows;
	uint64_t counts[32];
	uint64_t settled_icount;
	bool is_counting;
	bool is_pending;
};

/*
 * @regs has the stack pointer of the present mode, and @other_sp the other. @carry is the
 * PSR's lowest bit. @cr has the control registers that hold what is written to them.
 */
struct CPUArchState {
	uint32_t regs[32];
	uint32_t pc;
	uint32_t carry;
	uint32_t other_sp;
	uint32_t reserved_address;
	uint32_t reserved_value;
	uint32_t cr[CR(0, 32)];
	uint32_t written_page;
	uint32_t written_entries[2];
	struct csky_pmu pmu;
};

struct ArchCPU {
	CPUState parent_obj;
	CPUArchState env;
	QEMUTimer *timer;
	qemu_irq lines[CSKY_LINES];
	uint32_t intc_base;
	uint32_t pmu_width;
};

struct CSKYCPUClass {
	CPUClass parent_class;
	ResettablePhases parent_phases;
	DeviceRealize parent_realize;
};

/* control.c */
uint32_t csky_get_psr(const CPUArchState *env);
void csky_set_psr(CPUArchState *env, uint32_t psr);

/* exception.c */
void csky_take_exception(CPUState *cs);
bool csky_take_interrupt(CPUState *cs, int request);

/* mmu.c */
void csky_mmu_write(CPUArchState *env, uint32_t cr, uint32_t value);
hwaddr csky_debug_page(CPUState *cs, vaddr address);
bool csky_tlb_fill(CPUState *cs, vaddr address, int size, MMUAccessType access, int mmu_idx,
		   bool probe, uintptr_t host_pc);

/* pmu.c */
void csky_pmu_update(CPUArchState *env);

/* timer.c */
void csky_timer_init(CSKYCPU *cpu);
uint32_t csky_timer_read(CPUArchState *env, uint32_t cr);
void csky_timer_write(CPUArchState *env, uint32_t cr, uint32_t value);

/* translate.c */
void csky_translate_init(void);
void csky_translate(CPUState *cs, TranslationBlock *tb, int *max_insns, vaddr pc, void *host_pc);

#include "exec/cpu-all.h"

static inline bool csky_in_user_mode(const CPUArchState *env)
{
	return !(env->cr[CR_PSR] & PSR_S);
}

static inline void cpu_get_tb_cpu_state(CPUArchState *env, vaddr *pc, uint64_t *cs_base,
					uint32_t *flags)
{
	*flags = csky_in_user_mode(env) ? MMU_USER_IDX : MMU_KERNEL_IDX;
	*flags |= env->cr[CR_PSR] & PSR_STEP;
	*cs_base = 0;
	*pc = env->pc;
}

#endif
