/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_CPUINFO_ID_H
#define __PERF_CPUINFO_ID_H

/* The first CPU's name in a mapfile, to be freed, or NULL where /proc/cpuinfo gives none. */
char *cpuinfo_id(void);

#endif /* __PERF_CPUINFO_ID_H */
