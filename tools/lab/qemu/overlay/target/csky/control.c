// SPDX-License-Identifier: GPL-2.0-or-later
/* The control registers. One with no known effect, such as a cache's, only holds its value. */
#include "qemu/osdep.h"
#include "cpu.h"
#include "exec/helper-proto.h"
#include "qemu/main-loop.h"

uint32_t csky_get_psr(const CPUArchState *env)
{
	return env->cr[CR_PSR] | env->carry;
}

void csky_set_psr(CPUArchState *env, uint32_t psr)
{
	const uint32_t sp = env->regs[CSKY_SP], changes = psr ^ env->cr[CR_PSR];

	env->carry = psr & PSR_C;
	env->cr[CR_PSR] = psr & ~PSR_C;
	if (changes & PSR_S) {
		env->regs[CSKY_SP] = env->other_sp;
		env->other_sp = sp;
		csky_pmu_update(env);
	}
}

/* A CPU leaves reset with its MMU off, at the first address in the table. */
static void release_cpus(CPUArchState *env, uint32_t mask)
{
	const uint32_t newly = mask & ~env->cr[CR_RELEASED_CPUS];
	CPUState *cs;

	BQL_LOCK_GUARD();
	CPU_FOREACH(cs) {
		cpu_env(cs)->cr[CR_RELEASED_CPUS] |= mask;
		if (newly & BIT(cs->cpu_index)) {
			uint32_t vectors = cpu_env(first_cpu)->cr[CR_RESET_VECTORS];

			cpu_set_pc(cs, ldl_le_phys(cs->as, vectors));
			cs->halted = false;
			qemu_cpu_kick(cs);
		}
	}
}

uint32_t HELPER(mfcr)(CPUArchState *env, uint32_t cr)
{
	if (cr == CR_PSR)
		return csky_get_psr(env);
	if (cr == CR_USP)
		return env->other_sp;
	return cr / 32 == BANK_TIMER ? csky_timer_read(env, cr) : env->cr[cr];
}

void HELPER(mtcr)(CPUArchState *env, uint32_t cr, uint32_t value)
{
	if (cr == CR_PSR)
		csky_set_psr(env, value);
	else if (cr == CR_USP)
		env->other_sp = value;
	else if (cr == CR_RELEASED_CPUS)
		release_cpus(env, value);
	else if (cr == CR_CCR || cr / 32 == BANK_MMU)
		csky_mmu_write(env, cr, value);
	else if (cr / 32 == BANK_TIMER)
		csky_timer_write(env, cr, value);
	else
		env->cr[cr] = value;
}
