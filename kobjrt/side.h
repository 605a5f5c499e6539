/* SPDX-License-Identifier: GPL-2.0 */
/* The side table: what the runtime keeps for the few objects that need more than a header. */
#ifndef _KOBJRT_SIDE_H
#define _KOBJRT_SIDE_H

#include <linux/hash.h>
#include <linux/rculist.h>
#include <linux/rhashtable.h>
#include "internal.h"

/* Changed under the runtime's lock. It lasts until its object's teardown. */
struct kobjrt_side {
	struct rhash_head by_object;
	struct kobjrt_object *obj;
	struct hlist_head associations;		/* read under RCU */
	struct hlist_head overrides;		/* read under RCU, newest first */
	spinlock_t observers_lock;		/* for the two lists below */
	struct list_head observers;
	struct list_head notifications;
	unsigned int nr_specials;		/* observers and overrides */
	struct rcu_head rcu;
};

extern struct rhashtable kobjrt_sides;

static inline u32 kobjrt_side_hash(const void *key, u32 length, u32 seed)
{
	return hash_long(*(const unsigned long *)key ^ seed, 32);
}

static inline int kobjrt_side_differs(struct rhashtable_compare_arg *arg, const void *side)
{
	return ((const struct kobjrt_side *)side)->obj != *(const void *const *)arg->key;
}

static const struct rhashtable_params kobjrt_side_params = {
	.key_len = sizeof(struct kobjrt_object *),
	.key_offset = offsetof(struct kobjrt_side, obj),
	.head_offset = offsetof(struct kobjrt_side, by_object),
	.hashfn = kobjrt_side_hash,
	.obj_cmpfn = kobjrt_side_differs,
	.automatic_shrinking = true,
};

/* Under rcu_read_lock(). A hot caller is __flatten, or gcc leaves the look-up out of line. */
static __always_inline struct kobjrt_side *kobjrt_side_find_rcu(struct kobjrt_object *obj)
{
	if (!(READ_ONCE(obj->isa) & KOBJRT_ISA_SIDE))
		return NULL;
	return rhashtable_lookup(&kobjrt_sides, &obj, kobjrt_side_params);
}

struct kobjrt_side *kobjrt_side_find(struct kobjrt_object *obj);
struct kobjrt_side *kobjrt_side_get(struct kobjrt_object *obj);
int kobjrt_special_add(struct kobjrt_side *side, bool redraft);
void kobjrt_special_remove(struct kobjrt_side *side);

void kobjrt_associations_teardown(struct kobjrt_side *side);
void kobjrt_observers_teardown(struct kobjrt_side *side);
void kobjrt_overrides_teardown(struct kobjrt_side *side);
bool kobjrt_overrides_suit(struct kobjrt_side *side, struct kobjrt_class *cls);

#endif
