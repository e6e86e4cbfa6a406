# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash

(cd /work && ln -s /source/src/version.h . && SOURCE_DATE_EPOCH=0 sh /source/src/mkreleasehdr.sh)
mapfile -t server < <(sed -n 's/^REDIS_SERVER_OBJ=//p' src/Makefile | xargs -n1 |
		      sed 's|\(.*\)\.o|src/\1.c|')
mapfile -t lua < <(find deps/lua/src -name '*.c' ! -name lua.c ! -name luac.c ! -name print.c)

# fast_float would need a C++ library.
link -std=gnu11 -DREDIS_STATIC= -Dfast_float_strtod=strtod -DLUA_ANSI -DENABLE_CJSON_GLOBAL \
	'-DHDR_MALLOC_INCLUDE="hdr_redis_malloc.h"' -I/work \
	-Ideps/{hiredis,lua/src,hdr_histogram,fpconv,fast_float} "${server[@]}" "${lua[@]}" \
	deps/hiredis/{alloc,async,hiredis,net,read,sds}.c deps/hdr_histogram/hdr_histogram.c \
	deps/fpconv/fpconv_dtoa.c -pthread -lm -l:libatomic.a
