# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash

# once NAME COMMAND...: skip a step that an interrupted build has finished.
once() {
	local stamp=.done-$1

	shift
	[ -e "$stamp" ] && return
	"$@"
	touch "$stamp"
}

copy_source() {
	rsync -a /source/ /work/
}

make_linux() {
	make -C /source O=/work -j"$JOBS" CROSS_COMPILE="$TRIPLET-" KBUILD_BUILD_USER=lab \
		KBUILD_BUILD_HOST=lab KBUILD_BUILD_VERSION=1 KBUILD_BUILD_TIMESTAMP=@0 "$@"
}

# Kconfig drops an option silently when it cannot have it, so check each one
# in $OPTIONS. Those in $OPTIONAL_OPTIONS may be missing from the tree.
configure_linux() {
	local option

	printf '%s\n' "$OPTIONS" "$OPTIONAL_OPTIONS" >wanted.config
	make_linux KCONFIG_ALLCONFIG=/work/wanted.config allnoconfig
	while read -r option; do
		grep -qxF "$option" .config && continue
		echo "error: the kernel's configuration lacks $option"
		return 1
	done < <(grep '^CONFIG_' <<<"$OPTIONS")
}
