// SPDX-License-Identifier: GPL-2.0
/* For architectures that say nowhere else what their CPU is. */
#include <linux/string.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cpuinfo-id.h"

static const char *const fields[] = {
#ifdef __arm__
	"CPU implementer", "CPU part",
#elif defined(__mips__)
	"cpu model",
#elif defined(__csky__)
	"C-SKY CPU model",
#endif
	NULL
};

/* The values of the fields, which come in this order, joined by dashes. */
char *cpuinfo_id(void)
{
	FILE *file = *fields ? fopen("/proc/cpuinfo", "r") : NULL;
	const char *const *field = fields;
	char id[128] = "", *line = NULL;
	size_t size;

	if (!file)
		return NULL;

	while (*field && getline(&line, &size, file) > 0) {
		const size_t used = strlen(id);
		char *value = strchr(line, ':');

		if (value && !strncmp(line, *field, strlen(*field))) {
			snprintf(id + used, sizeof(id) - used, "%s%s", used ? "-" : "",
				 strim(value + 1));
			field++;
		}
	}
	free(line);
	fclose(file);
	return *field ? NULL : strdup(id);
}
