// SPDX-License-Identifier: GPL-2.0
/* The knobs of a torture build. No other build has this file. */
#include <linux/moduleparam.h>
#include "internal.h"

static const char *const breakages[] = {
	[KOBJRT_UNBROKEN] = "none",
	[KOBJRT_SKIP_CACHE_GRACE] = "skip-cache-grace",
	[KOBJRT_PLAIN_RCU] = "plain-rcu",
	[KOBJRT_SKIP_DRAIN] = "skip-drain",
	[KOBJRT_SKIP_REVOKE_WAIT] = "skip-revoke-wait",
	[KOBJRT_FREE_WEAK_EARLY] = "free-weak-early",
};

int kobjrt_breakage;

static int set_broken(const char *text, const struct kernel_param *param)
{
	int breakage = sysfs_match_string(breakages, text);

	kobjrt_breakage = max(breakage, 0);
	return min(breakage, 0);
}

static const struct kernel_param_ops broken_ops = { .set = set_broken };
module_param_cb(broken, &broken_ops, NULL, 0);
MODULE_PARM_DESC(broken, "The safeguard to leave out");

/* KASAN is blind to assembly, so make a read of a freed cache end in a crash. */
void kobjrt_torture_poison(struct kobjrt_cache *cache)
{
	for (unsigned int i = 1; i < kobjrt_cache_buckets(cache); i++)
		WRITE_ONCE(cache->buckets[i].imp, NULL);
}

/* Between finding a weak slot's target and retaining it */
void __kobjrt_weak_dawdle(void)
{
	for (int i = 0; i < 20000; i++)
		barrier();
}
EXPORT_SYMBOL_GPL(__kobjrt_weak_dawdle);
