# SPDX-License-Identifier: GPL-2.0

# The compiler defines this, and struct pt_regs depends on it.
CHECKFLAGS += $(if $(CONFIG_CPU_CK610),,-D__CSKYABIV2__)

# A traced walker would change the return addresses that it is reading.
ccflags-remove-$(CONFIG_FUNCTION_TRACER) += $(CC_FLAGS_FTRACE)

ifdef CONFIG_CPU_CK610
obj-y += callchain_abiv1.o
else
obj-y += callchain.o
endif
