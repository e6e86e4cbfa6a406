// SPDX-License-Identifier: GPL-2.0-or-later
/* Generates the accesses to the performance counters, and the tallies that feed them. */
#include "qemu/osdep.h"
#include "translate.h"

void gen_pmu_read(DisasContext *ctx, TCGv value, int select)
{
	translator_io_start(&ctx->base);
	gen_helper_pmu_read(value, tcg_env, tcg_constant_i32(select));
}

static void gen_tally(enum mips_pmu_source source)
{
	const size_t offset = offsetof(CPUMIPSState, pmu.unsettled) + source * sizeof(uint64_t);
	TCGv_i64 tally = tcg_temp_new_i64();

	tcg_gen_ld_i64(tally, tcg_env, offset);
	tcg_gen_addi_i64(tally, tally, 1);
	tcg_gen_st_i64(tally, tcg_env, offset);
}

/* What the instruction does to memory shows in its ops, in every instruction set. */
static enum mips_pmu_source memory_access(DisasContext *ctx)
{
	enum mips_pmu_source source = MIPS_PMU_NOTHING;
	unsigned int major = ctx->opcode >> 26;
	TCGOp *op;

	/* SWL, SDL, SDR and SWR are done by helpers. */
	if (!(ctx->hflags & MIPS_HFLAG_M16) && (major == 0x2a || (major >= 0x2c && major <= 0x2e)))
		return MIPS_PMU_STORES;

	for (op = ctx->base.insn_start; op; op = QTAILQ_NEXT(op, link)) {
		if (op->opc == INDEX_op_qemu_st_i32 || op->opc == INDEX_op_qemu_st8_i32 ||
		    op->opc == INDEX_op_qemu_st_i64)
			return MIPS_PMU_STORES;
		if (op->opc == INDEX_op_qemu_ld_i32 || op->opc == INDEX_op_qemu_ld_i64)
			source = MIPS_PMU_LOADS;
	}
	return source;
}

/* For the instruction that has just been decoded. */
void gen_pmu_tallies(DisasContext *ctx, bool in_slot)
{
	uint32_t branch = in_slot ? 0 : ctx->hflags & MIPS_HFLAG_BMASK_BASE;
	enum mips_pmu_source access = memory_access(ctx);

	if (!(ctx->CP0_Config1 & BIT(CP0C1_PC)))
		return;

	if (access != MIPS_PMU_NOTHING) {
		/* After the access, so that one which faults does not count. */
		gen_tally(access);
	} else if (branch == MIPS_HFLAG_BC || branch == MIPS_HFLAG_BL ||
		   branch == MIPS_HFLAG_FBNSLOT) {
		/* Before the branch, as a compact one has left the block when it is taken. */
		tcg_ctx->emit_before_op = QTAILQ_NEXT(ctx->base.insn_start, link);
		gen_tally(MIPS_PMU_BRANCHES);
		tcg_ctx->emit_before_op = NULL;
	}
}
