/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Traps, privileged instructions, and those for caches that are not there. Part of translate.c. */

#define NUMBER(n)	tcg_constant_i32(n)

TRANS(sync);
TRANS(bar);
TRANS(idly);
TRANS(pld);
TRANS(cache);
TRANS(bkpt, end_with_exception(ctx, VECTOR_BREAKPOINT));
TRANS(trap, end_with_exception(ctx, VECTOR_TRAP0 + a->imm));

static bool is_privileged(DisasContext *ctx)
{
	return ctx->mmu_idx == MMU_KERNEL_IDX || !end_with_exception(ctx, VECTOR_PRIVILEGE);
}

/* For a privileged instruction that can read the clock, or let an interrupt in. */
static bool begin_change(DisasContext *ctx)
{
	if (!is_privileged(ctx))
		return false;

	translator_io_start(&ctx->base);
	ctx->base.is_jmp = DISAS_LEAVE;
	return true;
}

static bool trans_rte(DisasContext *ctx, arg_rte *a)
{
	if (begin_change(ctx)) {
		gen_helper_rte(tcg_env);
		leave(ctx);
		ctx->base.is_jmp = DISAS_NORETURN;
	}
	return true;
}

static void sleep_until_interrupt(DisasContext *ctx)
{
	if (begin_change(ctx)) {
		tcg_gen_movi_tl(cpu_pc, ctx->base.pc_next);
		gen_helper_wait(tcg_env);
		ctx->base.is_jmp = DISAS_NORETURN;
	}
}

TRANS(wait, sleep_until_interrupt(ctx));
TRANS(doze, sleep_until_interrupt(ctx));
TRANS(stop, sleep_until_interrupt(ctx));

static bool trans_mfcr(DisasContext *ctx, arg_cr *a)
{
	if (a->bank == BANK_TIMER ? begin_change(ctx) : is_privileged(ctx))
		gen_helper_mfcr(Z, tcg_env, NUMBER(CR(a->imm, a->bank)));
	return true;
}

static bool trans_mtcr(DisasContext *ctx, arg_cr *a)
{
	if (begin_change(ctx))
		gen_helper_mtcr(tcg_env, NUMBER(CR(a->imm, a->bank)), Z);
	return true;
}

static bool trans_tlbi(DisasContext *ctx, arg_xi *a)
{
	if (begin_change(ctx))
		gen_helper_tlbi(tcg_env, NUMBER(a->imm), X);
	return true;
}

/* Of the flags that these instructions can name, only two are modelled. */
static void change_psr(void (*op)(TCGv, TCGv, TCGv), unsigned int flags)
{
	const size_t offset = offsetof(CPUArchState, cr[CR_PSR]);
	TCGv psr = tcg_temp_new();

	tcg_gen_ld_tl(psr, tcg_env, offset);
	op(psr, psr, NUMBER((flags & BIT(3) ? PSR_EE : 0) | (flags & BIT(2) ? PSR_IE : 0)));
	tcg_gen_st_tl(psr, tcg_env, offset);
}

static bool trans_psrclr(DisasContext *ctx, arg_i *a)
{
	if (is_privileged(ctx))
		change_psr(tcg_gen_andc_tl, a->imm);
	return true;
}

static bool trans_psrset(DisasContext *ctx, arg_i *a)
{
	if (begin_change(ctx))
		change_psr(tcg_gen_or_tl, a->imm);
	return true;
}

/* The PMU is the only coprocessor. */
static bool access_pmu(DisasContext *ctx, arg_cr *a, bool is_control, bool is_write)
{
	if (a->bank || !begin_change(ctx))
		return !a->bank;

	if (is_write)
		gen_helper_pmu_write(tcg_env, NUMBER(is_control), NUMBER(a->imm), Z);
	else
		gen_helper_pmu_read(Z, tcg_env, NUMBER(is_control), NUMBER(a->imm));
	return true;
}

static bool trans_cprgr(DisasContext *ctx, arg_cr *a)
{
	return access_pmu(ctx, a, false, false);
}

static bool trans_cpwgr(DisasContext *ctx, arg_cr *a)
{
	return access_pmu(ctx, a, false, true);
}

static bool trans_cprcr(DisasContext *ctx, arg_cr *a)
{
	return access_pmu(ctx, a, true, false);
}

static bool trans_cpwcr(DisasContext *ctx, arg_cr *a)
{
	return access_pmu(ctx, a, true, true);
}
