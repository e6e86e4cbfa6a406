# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The lab's own programs in the guest.

install -D /src/tools/lab/guest/init /out/init
mkdir /out/bin
"$CC" -O2 -Wall -Wextra -Werror -static -s -o /out/bin/lab-port /src/tools/lab/guest/lab-port.c
