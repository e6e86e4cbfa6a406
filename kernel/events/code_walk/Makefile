# SPDX-License-Identifier: GPL-2.0

# A traced walker would change the return addresses that it is reading.
ccflags-remove-$(CONFIG_FUNCTION_TRACER) += $(CC_FLAGS_FTRACE)

# These run only when a rule is not in the cache.
CFLAGS_touch.o += -Os
CFLAGS_user_text.o += -Os

obj-y += code_stepper.o code_walk.o touch.o user_text.o
