// SPDX-License-Identifier: GPL-2.0
/* The side table, keyed by an object's address. */
#include "side.h"

struct rhashtable kobjrt_sides;

int kobjrt_sides_init(void)
{
	return rhashtable_init(&kobjrt_sides, &kobjrt_side_params);
}

/* What is left belongs to leaked objects, and has had its loans recalled. */
static void free_leaked_side(void *side, void *unused)
{
	kfree(side);
}

void kobjrt_sides_exit(void)
{
	rhashtable_free_and_destroy(&kobjrt_sides, free_leaked_side, NULL);
}

__flatten struct kobjrt_side *kobjrt_side_find(struct kobjrt_object *obj)
{
	struct kobjrt_side *side;

	rcu_read_lock();
	side = kobjrt_side_find_rcu(obj);
	rcu_read_unlock();
	return side;
}

struct kobjrt_side *kobjrt_side_get(struct kobjrt_object *obj)
{
	struct kobjrt_side *side = kobjrt_side_find(obj);

	lockdep_assert_held(&kobjrt_mutex);
	if (side)
		return side;
	side = kzalloc(sizeof(*side), GFP_KERNEL);
	if (!side)
		return NULL;
	side->obj = obj;
	spin_lock_init(&side->observers_lock);
	INIT_LIST_HEAD(&side->observers);
	INIT_LIST_HEAD(&side->notifications);
	if (rhashtable_insert_fast(&kobjrt_sides, &side->by_object, kobjrt_side_params)) {
		kfree(side);
		return NULL;
	}
	kobjrt_isa_update(obj, 0, KOBJRT_ISA_SIDE);
	return side;
}

void kobjrt_side_teardown(struct kobjrt_object *obj)
{
	struct kobjrt_side *side = kobjrt_side_find(obj);

	guard(kobjrt)();
	rhashtable_remove_fast(&kobjrt_sides, &side->by_object, kobjrt_side_params);
	kobjrt_observers_teardown(side);
	kobjrt_overrides_teardown(side);
	kobjrt_associations_teardown(side);
	kfree_rcu(side, rcu);
}
