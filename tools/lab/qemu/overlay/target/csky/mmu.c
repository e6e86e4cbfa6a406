// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Two windows of 512 MB for the kernel, and two levels of page tables that the hardware walks.
 * The only TLB is QEMU's own, which knows no ASID, and the one entry that boot code writes.
 */
#include "qemu/osdep.h"
#include "cpu.h"
#include "exec/cputlb.h"
#include "exec/exec-all.h"
#include "exec/helper-proto.h"
#include "exec/page-protection.h"

#define CR_ENTRY_LOW		CR(2, BANK_MMU)
#define CR_ENTRY_HIGH		CR(4, BANK_MMU)
#define CR_COMMAND		CR(8, BANK_MMU)
#define CR_KERNEL_TABLE		CR(28, BANK_MMU)
#define CR_USER_TABLE		CR(29, BANK_MMU)
#define CR_WINDOW		CR(30, BANK_MMU)

#define CCR_MMU_ON		BIT(0)
#define COMMAND_INVALIDATE	BIT(26)
#define COMMAND_WRITE		BIT(28)
#define PTE_VALID		BIT(1)
#define PTE_DIRTY		BIT(2)
#define TLBI_BY_ADDRESS		BIT(1)
#define TLBI_ON_ALL_CPUS	BIT(4)

#define KERNEL_START		0x80000000
#define WINDOW_BYTES		0x20000000
/* An entry of the TLB is for two pages. */
#define PAIR_MASK		(TARGET_PAGE_MASK << 1)
#define ASID_MASK		0xfff

/* As a page table would have it */
static uint32_t entry_for(CPUState *cs, uint32_t address)
{
	const CPUArchState *env = cpu_env(cs);
	const uint32_t window = (address - KERNEL_START) / WINDOW_BYTES;
	const uint32_t written = env->written_entries[address / TARGET_PAGE_SIZE % 2];
	uint32_t table;

	if (!(env->cr[CR_CCR] & CCR_MMU_ON))
		return address | PTE_VALID | PTE_DIRTY;
	if (window < 2 && (env->cr[CR_WINDOW + window] & PTE_VALID))
		return env->cr[CR_WINDOW + window] | (address % WINDOW_BYTES & TARGET_PAGE_MASK);
	if (written && (address & PAIR_MASK) == env->written_page)
		return written;

	table = env->cr[address < KERNEL_START ? CR_USER_TABLE : CR_KERNEL_TABLE];
	table = ldl_le_phys(cs->as, (table & TARGET_PAGE_MASK) + 4 * extract32(address, 22, 10));
	return ldl_le_phys(cs->as, (table & TARGET_PAGE_MASK) + 4 * extract32(address, 12, 10));
}

hwaddr csky_debug_page(CPUState *cs, vaddr address)
{
	const uint32_t entry = entry_for(cs, address);

	return entry & PTE_VALID ? (hwaddr)(uint32_t)(entry & TARGET_PAGE_MASK) : -1;
}

bool csky_tlb_fill(CPUState *cs, vaddr address, int size, MMUAccessType access, int mmu_idx,
		   bool probe, uintptr_t host_pc)
{
	const uint32_t entry = entry_for(cs, address), page = address & TARGET_PAGE_MASK;
	const bool is_store = access == MMU_DATA_STORE;
	uint32_t *entry_high = &cpu_env(cs)->cr[CR_ENTRY_HIGH];
	enum csky_vector vector;

	if (mmu_idx == MMU_USER_IDX && page >= KERNEL_START) {
		vector = VECTOR_ACCESS;
	} else if (!(entry & PTE_VALID)) {
		vector = is_store ? VECTOR_INVALID_STORE : VECTOR_INVALID_LOAD;
	} else if (is_store && !(entry & PTE_DIRTY)) {
		vector = VECTOR_CLEAN_PAGE;
	} else {
		tlb_set_page(cs, page, (uint32_t)(entry & TARGET_PAGE_MASK),
			     PAGE_READ | PAGE_EXEC | (entry & PTE_DIRTY ? PAGE_WRITE : 0), mmu_idx,
			     TARGET_PAGE_SIZE);
		return true;
	}
	if (probe)
		return false;

	*entry_high = page | (*entry_high & ASID_MASK);
	cs->exception_index = vector;
	cpu_loop_exit_restore(cs, host_pc);
}

static void invalidate_all(CPUState *cs)
{
	memset(cpu_env(cs)->written_entries, 0, sizeof(cpu_env(cs)->written_entries));
	tlb_flush(cs);
}

void csky_mmu_write(CPUArchState *env, uint32_t cr, uint32_t value)
{
	const uint32_t changes = env->cr[cr] ^ value;

	if (cr != CR_COMMAND) {
		env->cr[cr] = value;
		if (cr == CR_USER_TABLE && changes)
			invalidate_all(env_cpu(env));
		else if (cr == CR_ENTRY_HIGH ? changes & ASID_MASK : changes)
			tlb_flush(env_cpu(env));
	} else if (value & COMMAND_WRITE) {
		env->written_page = env->cr[CR_ENTRY_HIGH] & PAIR_MASK;
		memcpy(env->written_entries, &env->cr[CR_ENTRY_LOW], sizeof(env->written_entries));
	} else if (value & COMMAND_INVALIDATE) {
		invalidate_all(env_cpu(env));
	}
}

/* All CPUs run on one thread, so another's TLB can be flushed at once. */
void HELPER(tlbi)(CPUArchState *env, uint32_t kind, uint32_t address)
{
	CPUState *cs;

	CPU_FOREACH(cs) {
		if (cs != env_cpu(env) && !(kind & TLBI_ON_ALL_CPUS))
			continue;
		if (kind & TLBI_BY_ADDRESS) {
			tlb_flush_page(cs, (uint32_t)(address & PAIR_MASK));
			tlb_flush_page(cs, (uint32_t)(address & PAIR_MASK) + TARGET_PAGE_SIZE);
		} else {
			tlb_flush(cs);
		}
	}
}
