# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash

head -c 700000 /bin/busybox >in
profile /corpus/bin/pigz -p 3 -b 32 -k -f in
