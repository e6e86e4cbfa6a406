# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash

profile /corpus/bin/lua /share/workload.lua
