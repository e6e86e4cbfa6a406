# SPDX-License-Identifier: GPL-2.0
CONFIG_ARM_VIRT=y
CONFIG_REALVIEW=y
CONFIG_VERSATILE=y
CONFIG_VEXPRESS=y
CONFIG_OR_IRQ=y
CONFIG_SPLIT_IRQ=y
# The target's M-profile code does not link without it.
CONFIG_ARM_V7M=y
