# SPDX-License-Identifier: GPL-2.0
csky_ss = ss.source_set()
csky_ss.add(decodetree.process('insns.decode'))
csky_ss.add(files('control.c', 'cpu.c', 'exception.c', 'mmu.c', 'pmu.c', 'timer.c', 'translate.c'))

target_arch += {'csky': csky_ss}
target_system_arch += {'csky': ss.source_set()}
