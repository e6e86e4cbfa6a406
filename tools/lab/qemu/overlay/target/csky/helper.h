/* SPDX-License-Identifier: GPL-2.0-or-later */
DEF_HELPER_2(raise, noreturn, env, i32)
DEF_HELPER_1(wait, noreturn, env)
DEF_HELPER_1(rte, void, env)
DEF_HELPER_2(mfcr, i32, env, i32)
DEF_HELPER_3(mtcr, void, env, i32, i32)
DEF_HELPER_3(tlbi, void, env, i32, i32)
DEF_HELPER_3(pmu_read, i32, env, i32, i32)
DEF_HELPER_4(pmu_write, void, env, i32, i32, i32)
