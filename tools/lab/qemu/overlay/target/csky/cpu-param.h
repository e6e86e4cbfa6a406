/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef CSKY_CPU_PARAM_H
#define CSKY_CPU_PARAM_H

#define TARGET_VIRT_ADDR_SPACE_BITS	32
#define TARGET_PHYS_ADDR_SPACE_BITS	32
#define TARGET_PAGE_BITS		12

#endif
