// SPDX-License-Identifier: GPL-2.0
/* Corrections to the way in which libdw unwinds MIPS code. */
#include <dwarf.h>
#include <gelf.h>
#include <linux/compiler.h>
#include <stdlib.h>

#include "../../arch/mips/include/uapi/asm/perf_regs.h"
#include "perf_regs.h"
#include "unwind-libdw-mips.h"

/* perf's numbers are DWARF's too. */
#define SP	PERF_REG_MIPS_R29
#define FP	PERF_REG_MIPS_R30
#define RA	PERF_REG_MIPS_R31

static int read_machine(Dwfl_Module *module, void **data __maybe_unused,
			const char *name __maybe_unused, Dwarf_Addr start __maybe_unused,
			void *machine)
{
	GElf_Ehdr header;
	Dwarf_Addr bias;

	if (!gelf_getehdr(dwfl_module_getelf(module, &bias), &header))
		return DWARF_CB_OK;

	*(GElf_Half *)machine = header.e_machine;
	return DWARF_CB_ABORT;
}

/* Generated code is in no module, so go by the first module that has an ELF header. */
static bool is_mips(Dwfl *dwfl)
{
	GElf_Half machine = EM_NONE;

	dwfl_getmodules(dwfl, read_machine, &machine, 0);
	return machine == EM_MIPS;
}

static Dwarf_Frame *find_frame(Dwfl *dwfl, Dwarf_Addr pc)
{
	Dwfl_Module *module = dwfl_addrmodule(dwfl, pc);
	Dwarf_Frame *frame;
	Dwarf_Addr bias;
	Dwarf_CFI *cfi;

	if (!module)
		return NULL;

	cfi = dwfl_module_eh_cfi(module, &bias);
	if (cfi && !dwarf_cfi_addrframe(cfi, pc - bias, &frame))
		return frame;

	cfi = dwfl_module_dwarf_cfi(module, &bias);
	return cfi && !dwarf_cfi_addrframe(cfi, pc - bias, &frame) ? frame : NULL;
}

/* The caller's sp, and the address of its saved s8 or zero. False unless this is a leaf. */
static bool find_caller(Dwarf_Frame *frame, struct regs_dump *regs, Dwarf_Word *sp,
			Dwarf_Word *fp_slot)
{
	Dwarf_Op room[3], *ops;
	size_t count;

	if (dwarf_frame_register(frame, RA, room, &ops, &count) || count || !ops)
		return false;

	if (dwarf_frame_cfa(frame, &ops, &count) || count != 1 || ops->atom != DW_OP_bregx ||
	    ops->number > RA || perf_reg_value(sp, regs, ops->number))
		return false;
	*sp += ops->number2;

	if (dwarf_frame_register(frame, FP, room, &ops, &count))
		return false;
	*fp_slot = count == 2 && ops[1].atom == DW_OP_plus_uconst ? *sp + ops[1].number : 0;
	return true;
}

/*
 * A function that has not saved ra has no CFI rule for it, which libdw takes for the end of the
 * stack. If the sample is in such a function, make its caller the thread's first frame.
 */
bool libdw__leave_mips_leaf(Dwfl_Thread *thread, struct regs_dump *regs,
			    bool (*read)(Dwfl *, Dwarf_Addr, Dwarf_Word *, void *), void *arg,
			    Dwarf_Word *leaf_pc)
{
	Dwfl *dwfl = dwfl_thread_dwfl(thread);
	Dwarf_Word sp, fp, fp_slot, ra;
	Dwarf_Frame *frame;
	bool is_leaf;

	if (!is_mips(dwfl) || perf_reg_value(leaf_pc, regs, PERF_REG_MIPS_PC) ||
	    perf_reg_value(&ra, regs, RA) || perf_reg_value(&fp, regs, FP))
		return false;

	frame = find_frame(dwfl, *leaf_pc);
	is_leaf = frame && find_caller(frame, regs, &sp, &fp_slot);
	free(frame);
	if (!is_leaf || !ra || (fp_slot && !read(dwfl, fp_slot, &fp, arg)))
		return false;

	/* As for any caller, the address is one inside the call. */
	dwfl_thread_state_register_pc(thread, ra - 1);
	return dwfl_thread_state_registers(thread, SP, 2, (Dwarf_Word[]){ sp, fp });
}

/*
 * Where there is no CFI, libdw takes s8 for a pointer to a frame record, which MIPS does not
 * have. The frames that it finds that way are wrong, so the chain has to end at @pc.
 */
bool libdw__mips_lacks_cfi(Dwfl_Frame *state, Dwarf_Addr pc)
{
	Dwfl *dwfl = dwfl_thread_dwfl(dwfl_frame_thread(state));
	Dwarf_Frame *frame;

	if (!is_mips(dwfl))
		return false;

	frame = find_frame(dwfl, pc);
	if (!frame)
		return true;

	free(frame);
	return false;
}
