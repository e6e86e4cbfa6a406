/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The instructions that work on registers and on the C flag. A part of translate.c. */

#define Z	regs[a->z]
#define X	regs[a->x]
#define Y	regs[a->y]
#define IMM	tcg_constant_tl(a->imm)
#define ZERO	tcg_constant_tl(0)

static TCGv plus(TCGv value, int32_t offset)
{
	TCGv sum = tcg_temp_new();

	tcg_gen_addi_tl(sum, value, offset);
	return sum;
}

static TCGv masked(TCGv value, uint32_t mask)
{
	TCGv part = tcg_temp_new();

	tcg_gen_andi_tl(part, value, mask);
	return part;
}

static TCGv inverse(TCGv value)
{
	TCGv result = tcg_temp_new();

	tcg_gen_not_tl(result, value);
	return result;
}

static TCGv scaled_sum(TCGv base, TCGv index, int shift)
{
	TCGv sum = tcg_temp_new();

	tcg_gen_shli_tl(sum, index, shift);
	tcg_gen_add_tl(sum, sum, base);
	return sum;
}

TRANS(mov, tcg_gen_mov_tl(Z, X));
TRANS(movi, tcg_gen_movi_tl(Z, a->imm));
TRANS(movih, tcg_gen_movi_tl(Z, (uint32_t)a->imm << 16));
TRANS(grs, tcg_gen_movi_tl(Z, ctx->pc + a->imm));
TRANS(bmaski, tcg_gen_movi_tl(Z, MAKE_64BIT_MASK(0, a->imm)));

TRANS(addu, tcg_gen_add_tl(Z, X, Y));
TRANS(subu, tcg_gen_sub_tl(Z, X, Y));
TRANS(addi, tcg_gen_addi_tl(Z, X, a->imm));
TRANS(subi, tcg_gen_subi_tl(Z, X, a->imm));
TRANS(abs, tcg_gen_abs_tl(Z, X));
TRANS(ixh, tcg_gen_mov_tl(Z, scaled_sum(X, Y, 1)));
TRANS(ixw, tcg_gen_mov_tl(Z, scaled_sum(X, Y, 2)));
TRANS(ixd, tcg_gen_mov_tl(Z, scaled_sum(X, Y, 3)));

static void add_with_carry(TCGv z, TCGv x, TCGv y)
{
	TCGv low = tcg_temp_new(), high = tcg_temp_new();

	tcg_gen_add2_tl(low, high, x, ZERO, carry, ZERO);
	tcg_gen_add2_tl(low, high, low, high, y, ZERO);
	tcg_gen_mov_tl(z, low);
	tcg_gen_mov_tl(carry, high);
}

/* In a subtraction, C means that nothing is borrowed. */
TRANS(addc, add_with_carry(Z, X, Y));
TRANS(subc, add_with_carry(Z, X, inverse(Y)));

TRANS(and, tcg_gen_and_tl(Z, X, Y));
TRANS(andn, tcg_gen_andc_tl(Z, X, Y));
TRANS(or, tcg_gen_or_tl(Z, X, Y));
TRANS(xor, tcg_gen_xor_tl(Z, X, Y));
TRANS(nor, tcg_gen_nor_tl(Z, X, Y));
TRANS(andi, tcg_gen_andi_tl(Z, X, a->imm));
TRANS(andni, tcg_gen_andi_tl(Z, X, ~a->imm));
TRANS(ori, tcg_gen_ori_tl(Z, X, a->imm));
TRANS(xori, tcg_gen_xori_tl(Z, X, a->imm));
TRANS(bclri, tcg_gen_andi_tl(Z, X, ~BIT(a->imm)));
TRANS(bseti, tcg_gen_ori_tl(Z, X, BIT(a->imm)));

/* A byte is zero if taking one from it sets a top bit that was clear. */
static void test_no_byte_is_zero(TCGv x)
{
	TCGv zeros = plus(x, -0x01010101);

	tcg_gen_andc_tl(zeros, zeros, x);
	tcg_gen_setcondi_tl(TCG_COND_TSTEQ, carry, zeros, 0x80808080);
}

TRANS(cmphs, tcg_gen_setcond_tl(TCG_COND_GEU, carry, X, Y));
TRANS(cmplt, tcg_gen_setcond_tl(TCG_COND_LT, carry, X, Y));
TRANS(cmpne, tcg_gen_setcond_tl(TCG_COND_NE, carry, X, Y));
TRANS(cmphsi, tcg_gen_setcond_tl(TCG_COND_GEU, carry, X, IMM));
TRANS(cmplti, tcg_gen_setcond_tl(TCG_COND_LT, carry, X, IMM));
TRANS(cmpnei, tcg_gen_setcond_tl(TCG_COND_NE, carry, X, IMM));
TRANS(tst, tcg_gen_setcond_tl(TCG_COND_TSTNE, carry, X, Y));
TRANS(btsti, tcg_gen_extract_tl(carry, X, a->imm, 1));
TRANS(tstnbz, test_no_byte_is_zero(X));

static void move_if(bool c, TCGv z, TCGv value)
{
	tcg_gen_movcond_tl(c ? TCG_COND_NE : TCG_COND_EQ, z, carry, ZERO, value, z);
}

static void set_and_test(TCGv z, TCGv value, TCGCond condition)
{
	tcg_gen_mov_tl(z, value);
	tcg_gen_setcondi_tl(condition, carry, z, 0);
}

TRANS(mvc, tcg_gen_mov_tl(Z, carry));
TRANS(mvcv, tcg_gen_xori_tl(Z, carry, 1));
TRANS(incf, move_if(false, Z, plus(X, a->imm)));
TRANS(inct, move_if(true, Z, plus(X, a->imm)));
TRANS(decf, move_if(false, Z, plus(X, -a->imm)));
TRANS(dect, move_if(true, Z, plus(X, -a->imm)));
TRANS(clrf, move_if(false, Z, ZERO));
TRANS(clrt, move_if(true, Z, ZERO));
TRANS(decgt, set_and_test(Z, plus(X, -a->imm), TCG_COND_GT));
TRANS(declt, set_and_test(Z, plus(X, -a->imm), TCG_COND_LT));
TRANS(decne, set_and_test(Z, plus(X, -a->imm), TCG_COND_NE));

/* A count has six bits, so that all can be shifted out. */
static void shift(void (*op)(TCGv_i64, TCGv_i64, TCGv_i64), bool is_signed, TCGv z, TCGv x,
		  TCGv count)
{
	TCGv_i64 value = tcg_temp_new_i64(), by = tcg_temp_new_i64();

	(is_signed ? tcg_gen_ext_i32_i64 : tcg_gen_extu_i32_i64)(value, x);
	tcg_gen_extu_i32_i64(by, masked(count, 63));
	op(value, value, by);
	tcg_gen_extrl_i64_i32(z, value);
}

TRANS(lsl, shift(tcg_gen_shl_i64, false, Z, X, Y));
TRANS(lsr, shift(tcg_gen_shr_i64, false, Z, X, Y));
TRANS(asr, shift(tcg_gen_sar_i64, true, Z, X, Y));
TRANS(bgenr, shift(tcg_gen_shl_i64, false, Z, tcg_constant_tl(1), X));
TRANS(rotl, tcg_gen_rotl_tl(Z, X, masked(Y, 31)));
TRANS(lsli, tcg_gen_shli_tl(Z, X, a->imm));
TRANS(lsri, tcg_gen_shri_tl(Z, X, a->imm));
TRANS(asri, tcg_gen_sari_tl(Z, X, a->imm));
TRANS(rotli, tcg_gen_rotli_tl(Z, X, a->imm));

/* C is the last bit to go. */
TRANS(lslc, tcg_gen_extract_tl(carry, X, 32 - a->imm, 1), shift(tcg_gen_shl_i64, false, Z, X, IMM));
TRANS(lsrc, tcg_gen_extract_tl(carry, X, a->imm - 1, 1), shift(tcg_gen_shr_i64, false, Z, X, IMM));
TRANS(asrc, tcg_gen_extract_tl(carry, X, a->imm - 1, 1), shift(tcg_gen_sar_i64, true, Z, X, IMM));

static bool extract_field(arg_field *a, void (*op)(TCGv, TCGv, unsigned int, unsigned int))
{
	if (a->msb < a->lsb)
		return false;

	op(Z, X, a->lsb, a->msb - a->lsb + 1);
	return true;
}

static bool trans_zext(DisasContext *ctx, arg_field *a)
{
	return extract_field(a, tcg_gen_extract_tl);
}

static bool trans_sext(DisasContext *ctx, arg_field *a)
{
	return extract_field(a, tcg_gen_sextract_tl);
}

static bool trans_ins(DisasContext *ctx, arg_field *a)
{
	if (a->msb > 31)
		return false;

	tcg_gen_deposit_tl(Z, Z, X, a->lsb, a->msb - a->lsb + 1);
	return true;
}

static void reverse_bits(TCGv z, TCGv x)
{
	static const uint32_t lower_parts[] = { 0x55555555, 0x33333333, 0x0f0f0f0f };

	tcg_gen_bswap32_i32(z, x);
	for (int step = 0; step < ARRAY_SIZE(lower_parts); step++) {
		TCGv lower = masked(z, lower_parts[step]), upper = masked(z, ~lower_parts[step]);

		tcg_gen_shri_tl(upper, upper, 1 << step);
		tcg_gen_mov_tl(z, scaled_sum(upper, lower, 1 << step));
	}
}

/* Byte 0 is the highest. */
TRANS(xtrb, tcg_gen_extract_tl(Z, X, 24 - 8 * a->imm, 8), set_and_test(Z, Z, TCG_COND_NE));
TRANS(revb, tcg_gen_bswap32_i32(Z, X));
TRANS(revh, tcg_gen_bswap32_i32(Z, X), tcg_gen_rotli_tl(Z, Z, 16));
TRANS(brev, reverse_bits(Z, X));
TRANS(ff1, tcg_gen_clzi_tl(Z, X, 32));
TRANS(ff0, tcg_gen_clzi_tl(Z, inverse(X), 32));

static TCGv product(TCGv x, TCGv y)
{
	TCGv result = tcg_temp_new();

	tcg_gen_mul_tl(result, x, y);
	return result;
}

static TCGv signed_half(TCGv value)
{
	TCGv half = tcg_temp_new();

	tcg_gen_ext16s_tl(half, value);
	return half;
}

TRANS(mult, tcg_gen_mul_tl(Z, X, Y));
TRANS(mulsh, tcg_gen_mul_tl(Z, signed_half(X), signed_half(Y)));
TRANS(mula_32_l, tcg_gen_add_tl(Z, Z, product(X, Y)));

/* In 64 bits the host cannot overflow. The block ends here, or a trap would be miscounted. */
static void divide(DisasContext *ctx, arg_zxy *a, void (*widen)(TCGv_i64, TCGv))
{
	TCGv_i64 x = tcg_temp_new_i64(), y = tcg_temp_new_i64();
	TCGLabel *has_divisor = gen_new_label();

	tcg_gen_brcondi_tl(TCG_COND_NE, Y, 0, has_divisor);
	gen_raise(ctx, VECTOR_DIVIDE);
	gen_set_label(has_divisor);
	widen(x, X);
	widen(y, Y);
	tcg_gen_div_i64(x, x, y);
	tcg_gen_extrl_i64_i32(Z, x);
	ctx->base.is_jmp = DISAS_TOO_MANY;
}

TRANS(divu, divide(ctx, a, tcg_gen_extu_i32_i64));
TRANS(divs, divide(ctx, a, tcg_gen_ext_i32_i64));
