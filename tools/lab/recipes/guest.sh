# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The lab's own programs in the guest.

install -D /src/tools/lab/guest/init /out/init
install -D /src/tools/lab/guest/addr2line /out/bin/addr2line
"$CC" -O2 -Wall -Wextra -Werror -static -s -o /out/bin/lab-port /src/tools/lab/guest/lab-port.c
