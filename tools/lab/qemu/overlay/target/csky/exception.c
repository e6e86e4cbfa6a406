// SPDX-License-Identifier: GPL-2.0-or-later
/* Exceptions and interrupts. Each leaves in EPC an instruction that has yet to be done. */
#include "qemu/osdep.h"
#include "cpu.h"
#include "exec/cpu_ldst.h"
#include "exec/exec-all.h"
#include "exec/helper-proto.h"
#include "qemu/log.h"

void csky_take_exception(CPUState *cs)
{
	CPUArchState *env = cpu_env(cs);
	const uint32_t psr = deposit32(csky_get_psr(env), PSR_VECTOR_SHIFT, 8, cs->exception_index);
	const uint32_t entry = env->cr[CR_VBR] + 4 * cs->exception_index;
	const hwaddr page = csky_debug_page(cs, entry);

	qemu_log_mask(CPU_LOG_INT, "vector %d at %08x\n", cs->exception_index, env->pc);
	if (page == -1)
		cpu_abort(cs, "the table of vectors is not mapped");

	env->cr[CR_EPSR] = psr;
	env->cr[CR_EPC] = env->pc;
	env->reserved_address = -1;
	csky_set_psr(env, (psr | PSR_S) & ~(PSR_IE | PSR_EE | PSR_TRACE));
	env->pc = ldl_le_phys(cs->as, page | (entry & ~TARGET_PAGE_MASK));
	cs->exception_index = -1;
}

bool csky_take_interrupt(CPUState *cs, int request)
{
	if (!(request & CPU_INTERRUPT_HARD) || !(cpu_env(cs)->cr[CR_PSR] & PSR_IE))
		return false;

	cs->exception_index = VECTOR_INTERRUPT;
	csky_take_exception(cs);
	return true;
}

void HELPER(rte)(CPUArchState *env)
{
	env->reserved_address = -1;
	env->pc = env->cr[CR_EPC] & ~1;
	csky_set_psr(env, env->cr[CR_EPSR]);
}

/* The instruction is the last in its block, and has stored the PC. */
void HELPER(raise)(CPUArchState *env, uint32_t vector)
{
	env_cpu(env)->exception_index = vector;
	cpu_loop_exit(env_cpu(env));
}

void HELPER(wait)(CPUArchState *env)
{
	env_cpu(env)->halted = true;
	helper_raise(env, EXCP_HLT);
}
