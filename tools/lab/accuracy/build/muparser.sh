# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash

link -std=c++17 -DMUPARSER_STATIC -Iinclude samples/example1/example1.cpp \
	src/muParser{,Base,Bytecode,Callback,Error,Int,Test,TokenReader}.cpp -lstdc++ -lm
