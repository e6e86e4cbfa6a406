# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Compiles $TOUCHED, then checks the files in $OURS with W=1, sparse and kernel-doc.
. /src/tools/lab/recipes/common.sh
. /src/tools/lab/recipes/make-touched.sh

configure_linux
read -ra ours <<<"$OURS"
# An object left by a later patch would pass for one that this configuration builds.
for file in "${ours[@]}"; do
	rm -f "${file%.c}.o"
done
make_touched make_linux "$TOUCHED"
[ -n "$OURS" ] || exit 0

objects=()
for file in "${ours[@]}"; do
	[[ $file = *.c && -e ${file%.c}.o ]] && objects+=("${file%.c}.o")
	[[ $file = *.[ch] ]] && /source/scripts/kernel-doc -none -Wall "/source/$file"
done >findings 2>&1 || true

if [ "${#objects[@]}" = 0 ]; then
	echo "error: none of the series' files has been compiled"
	exit 1
fi
make_linux -s W=1 "${objects[@]}" >>findings 2>&1 || echo "error: W=1 failed" >>findings
# Kbuild skips a sparse that is too old for the headers, and says so only in passing.
if grep -q checker-valid /source/Makefile &&
	[ "$(/source/scripts/checker-valid.sh "$SPARSE")" != 1 ]; then
	touch /out/no-sparse
else
	make_linux -s W=1 C=2 CHECK="$SPARSE" "${objects[@]}" >>findings 2>&1
fi

cat findings
# sparse knows none of GCC's builtins for LoongArch. A note only says who included a header.
sed -i -e '/undefined identifier .__builtin_loongarch/d' -e '/: note: in included file/d' findings
if grep -m1 -F -e "error: W=1" -f <(printf '%s:\n' "${ours[@]}") findings | sed 's/^/error: /' | grep .; then
	exit 1
fi
