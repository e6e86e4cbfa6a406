# SPDX-License-Identifier: GPL-2.0

# A traced walker would change the return addresses that it is reading.
ccflags-remove-$(CONFIG_FUNCTION_TRACER) += $(CC_FLAGS_FTRACE)

# Most frames need no search, and these boards have little flash.
ccflags-y += -Os

obj-y += literal.o prologue.o rule.o search.o trail.o workspace.o
obj-$(CONFIG_PERF_FRAME_RULES_FOR_KERNEL) += kernel_text.o
