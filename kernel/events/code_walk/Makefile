# SPDX-License-Identifier: GPL-2.0

# A traced walker would change the return addresses that it is reading.
ccflags-remove-$(CONFIG_FUNCTION_TRACER) += $(CC_FLAGS_FTRACE)

# These do little unless a rule is missing from the cache.
CFLAGS_rule_cache.o += -Os
CFLAGS_spread.o += -Os
CFLAGS_touch.o += -Os
CFLAGS_user_text.o += -Os

obj-y += code_stepper.o code_walk.o pace.o rule_cache.o spread.o touch.o user_text.o
