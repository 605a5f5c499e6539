// SPDX-License-Identifier: GPL-2.0
/* Registering a bundle: all of it, or none. */
#include "internal.h"

static int take_item(const struct kobjrt_item *item, struct kobjrt_unit *unit)
{
	switch (item->kind) {
	case KOBJRT_ITEM_CLASS:
		return kobjrt_class_realize(item->def, unit);
	case KOBJRT_ITEM_CATEGORY:
		return kobjrt_category_prepare(item->def, unit);
	case KOBJRT_ITEM_PROTOCOL:
		return kobjrt_protocol_use(item->def);
	default:
		return kobjrt_selector_use(item->def);
	}
}

/* Classes and categories are on the unit's lists, and go from there. */
void kobjrt_bundle_unuse(struct kobjrt_unit *unit)
{
	const struct kobjrt_item *items = unit->bundle->items;

	for (unsigned int i = 0; i < unit->nr_items; i++) {
		if (items[i].kind == KOBJRT_ITEM_PROTOCOL)
			kobjrt_protocol_unuse(items[i].def);
		else if (items[i].kind == KOBJRT_ITEM_SELECTOR)
			kobjrt_selector_unuse(items[i].def);
	}
	unit->bundle->unit = NULL;
}

/* Nothing that this does can be seen from outside until it has succeeded. */
static int take_items(struct kobjrt_unit *unit)
{
	const struct kobjrt_item *items = unit->bundle->items;
	struct kobjrt_realized *realized;
	int err;

	for (; items[unit->nr_items].kind; unit->nr_items++) {
		err = take_item(&items[unit->nr_items], unit);
		if (err)
			return err;
		cond_resched();
	}
	list_for_each_entry(realized, &unit->classes, of_unit) {
		err = kobjrt_zone_open(realized->zone);
		if (err)
			return err;
	}
	list_for_each_entry(realized, &unit->classes, of_unit) {
		WRITE_ONCE(realized->ref->plain_size, kobjrt_plain_size(realized));
		/* Pairs with the address dependency in kobjrt_class(). */
		smp_store_release(&realized->ref->cls, realized->side);
	}
	return 0;
}

static struct kobjrt_unit *begin(struct kobjrt_bundle *bundle, struct list_head *removal, int *err)
{
	struct kobjrt_unit *unit;

	guard(kobjrt)();
	if (bundle->unit) {
		*err = kobjrt_refuse(-EEXIST, "%s: a bundle is registered twice",
				     bundle->owner->name);
		return NULL;
	}
	/* What its methods set up at run time will then leave together with them. */
	unit = kobjrt_module_unit(bundle->owner);
	if (!IS_ERR(unit))
		unit = kobjrt_unit_new(bundle->owner, bundle);
	if (IS_ERR(unit)) {
		*err = PTR_ERR(unit);
		return NULL;
	}
	bundle->unit = unit;
	*err = take_items(unit);
	if (*err)
		kobjrt_unit_leave(unit, removal);
	return unit;
}

static int run_class_hooks(struct kobjrt_unit *unit)
{
	struct kobjrt_realized *realized;

	list_for_each_entry(realized, &unit->classes, of_unit) {
		const struct kobjrt_class_desc *desc = kobjrt_desc(realized);
		int err = desc->initialize ? desc->initialize(realized->side) : 0;

		if (err)
			return kobjrt_refuse(err, "%s: initialize of %s failed with %d", unit->name,
					     realized->name, err);
	}
	return 0;
}

/**
 * kobjrt_register() - register a bundle's classes, and attach its categories
 * @bundle: made by KOBJRT_DEFINE_BUNDLE()
 *
 * Context: Process context. May sleep; waits for a grace period only if it
 * fails after a class could have been used.
 * Return: 0, or a negative errno with nothing registered and the cause logged.
 */
int kobjrt_register(struct kobjrt_bundle *bundle)
{
	struct kobjrt_realized *realized;
	struct kobjrt_unit *unit;
	bool published = false;
	LIST_HEAD(removal);
	int err;

	if (bundle->abi != KOBJRT_ABI)
		return kobjrt_refuse(-ENOEXEC,
				     "%s was built for ABI %u, but this runtime has ABI %u: rebuild it",
				     bundle->owner->name, bundle->abi, KOBJRT_ABI);
	kobjrt_class_make_room();
	unit = begin(bundle, &removal, &err);
	if (!unit)
		return err;

	if (!err) {
		published = true;
		err = run_class_hooks(unit);
		kobjrt_lock();
		err = err ?: kobjrt_categories_attach(unit);
		if (err)
			kobjrt_unit_leave(unit, &removal);
		unit->ready = !err;
		kobjrt_unlock();
	}
	if (err) {
		kobjrt_units_remove(&removal, published);
		return err;
	}

	list_for_each_entry(realized, &unit->classes, of_unit)
		kobjrt_debugfs_add(realized);
	kobjrt_bind_flush();
	return 0;
}
EXPORT_SYMBOL_GPL(kobjrt_register);

static int leave_unless_used(struct kobjrt_unit *unit, struct list_head *removal)
{
	struct kobjrt_realized *realized;

	list_for_each_entry(realized, &unit->classes, of_unit)
		if (realized->nr_pins)
			return kobjrt_refuse(-EBUSY, "%s: class %s is in use outside its bundle",
					     unit->name, realized->name);
	kobjrt_unit_leave(unit, removal);
	return 0;
}

/**
 * kobjrt_unregister() - remove one bundle, while its module stays
 * @bundle: the bundle; one that is not registered is left alone
 *
 * Afterwards none of its methods is running, not even one that was asleep.
 * Instances that remain are logged, and answer as if revoked.
 *
 * Context: Process context, outside any method or destructor. Sleeps for two
 * grace periods.
 * Return: 0, or -EBUSY while a subclass, a category, an open file or
 * kobjrt_class_get() holds one of its classes from outside.
 */
int kobjrt_unregister(struct kobjrt_bundle *bundle)
{
	LIST_HEAD(removal);
	int err = 0;

	kobjrt_lock();
	if (bundle->unit && !bundle->unit->removal)
		err = leave_unless_used(bundle->unit, &removal);
	kobjrt_unlock();
	if (!list_empty(&removal))
		kobjrt_units_remove(&removal, true);
	return err;
}
EXPORT_SYMBOL_GPL(kobjrt_unregister);
