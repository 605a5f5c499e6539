/* SPDX-License-Identifier: GPL-2.0 */
/* Instance tracking's records, for debugfs. */
#ifndef _KOBJRT_TRACK_H
#define _KOBJRT_TRACK_H

#include <linux/kallsyms.h>
#include "internal.h"

struct kobjrt_record {
	unsigned long born;		/* in jiffies */
	unsigned int nr_frames;
	unsigned long frames[12];
};

/* A copy, since the object can go at any time */
struct kobjrt_tracked {
	struct kobjrt_realized *realized;
	unsigned int refs;
	struct kobjrt_record record;
};

bool kobjrt_tracked_next(unsigned long *cursor, struct kobjrt_tracked *tracked);
const char *kobjrt_symbol(char name[KSYM_SYMBOL_LEN], unsigned long address, bool in_full);

#endif
