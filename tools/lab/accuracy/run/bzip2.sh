# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash

head -c 300000 /bin/busybox >in
profile /corpus/bin/bzip2 -k -f in
