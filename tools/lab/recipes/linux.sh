# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A kernel with the options in $OPTIONS, and the device trees in $DTBS.
. /src/tools/lab/recipes/common.sh

configure_linux
read -ra dtbs <<<"$DTBS"
make_linux "${IMAGE##*/}" "${dtbs[@]}"
if grep -q '=m$' .config; then
	make_linux modules
	mkdir /out/modules
	sed 's/\.o$/.ko/' modules.order | xargs cp -t /out/modules
fi

cp "$IMAGE" /out/image
cp vmlinux .config /out
for dtb in "${dtbs[@]}"; do
	install -D "arch/$ARCH/boot/dts/$dtb" "/out/$dtb"
done
