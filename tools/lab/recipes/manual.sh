# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The manual, built by the kernel's Sphinx, and the bindings that the series changes.

export PATH=$PATH:/dt-schema/usr/bin PYTHONPATH=/dt-schema/usr/lib/python3/dist-packages

# Linux 6.12 would write the pages for netlink into its source, which is read-only here.
make -C /source O=/work SPHINXDIRS=admin-guide/perf YNL_INDEX= YNL_RST_FILES= htmldocs 2>&1 | tee log
test -e Documentation/output/admin-guide/perf/embedded/index.html
if grep -E 'embedded/.*(WARNING|ERROR)' log; then
	echo "error: Sphinx has warned"
	exit 1
fi
# Sphinx would take minutes for the whole book that this page is in.
rst2html --strict /source/Documentation/core-api/perf-unwind.rst >/dev/null

make -C /source O=/work -j"$JOBS" DT_SCHEMA_FILES=arm/pmu.yaml dt_binding_check 2>&1 | tee log
if grep 'arm/pmu\.\(yaml\|example\).*:' log; then
	echo "error: the binding does not pass"
	exit 1
fi
