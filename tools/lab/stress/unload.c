// SPDX-License-Identifier: GPL-2.0
/* Loads a library, spins below it and unloads it. With -DLIBRARY, this is that library. */
#include <dlfcn.h>
#include <err.h>

#ifdef LIBRARY
int relay(void (*work)(void));

int relay(void (*work)(void))
{
	work();
	return 1;
}
#else
static void spin(void)
{
	for (int i = 0; i < 50000; i++)
		asm volatile("" : "+r" (i));
}

int main(void)
{
	for (int i = 0; i < 3; i++) {
		void *library = dlopen("/stress/library.so", RTLD_LAZY);
		int (*relay)(void (*work)(void)) = library ? dlsym(library, "relay") : 0;

		if (!relay || !relay(spin) || dlclose(library))
			errx(1, "%s", dlerror());
	}
	return 0;
}
#endif
