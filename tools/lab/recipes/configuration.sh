# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# One section of configurations.ini: a stock kernel's configuration, carried over and compiled.
. /src/tools/lab/recipes/common.sh
. /src/tools/lab/recipes/make-touched.sh

unset CC
mkdir -p stock "$NAME"
cd "$NAME" || exit

stock() {
	make_linux -s -C /stock O=/work/stock ${CLANG:+CC=clang} "$@"
}

patched() {
	make_linux O="$PWD" ${CLANG:+CC=clang} "$@"
}

# choose MAKE FILE NAME=VALUE...
choose() {
	local option

	for option in "${@:3}"; do
		/source/scripts/config --file "$2" --set-val "${option%=*}" "${option#*=}"
	done
	"$1" olddefconfig
	for option in "${@:3}"; do
		[ "$(/source/scripts/config --file "$2" -s "${option%=*}" | sed s/undef/n/)" = "${option#*=}" ] ||
			fail "the configuration cannot have $option"
	done
}

fail() {
	echo "error: $1"
	exit 1
}

if [[ $START = *.xz ]]; then
	xzcat /debian/usr/src/linux-config-*/"$START" >../stock/.config
else
	stock "$START"
fi
/source/scripts/config --file ../stock/.config -d DEBUG_INFO_DWARF4 -d DEBUG_INFO_DWARF5 \
	-d DEBUG_INFO_DWARF_TOOLCHAIN_DEFAULT -e DEBUG_INFO_NONE
read -ra options <<<"$OPTIONS"
choose stock ../stock/.config "${options[@]}"

cp ../stock/.config .config
patched olddefconfig
if grep ^CONFIG_ ../stock/.config | grep -vxFf .config; then
	fail "olddefconfig has lost these options"
fi
read -ra options <<<"$LATER"
choose patched .config "${options[@]}"

read -ra objects <<<"$BUILT $ABSENT"
rm -f "${objects[@]}"
make_touched patched "$TOUCHED $BUILT $ABSENT" 2>&1 | tee log

# A warning from FORTIFY_SOURCE is in a stock header, and names our file only as a caller.
ours='(events/|linux/perf/|stack_walk|frame_insn)'
! grep -E "$ours.*warning:|inlined from .*$ours" log || fail "the compiler has warned"
for object in $BUILT; do
	[ -e "$object" ] || fail "$object is not built"
done
for object in $ABSENT; do
	[ ! -e "$object" ] || fail "$object is built"
done
