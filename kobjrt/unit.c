// SPDX-License-Identifier: GPL-2.0
/*
 * Units of code, and their removal.
 *
 * A method that may sleep counts itself into its unit on entry and out on exit.
 * Tasks RCU covers the two stretches that this leaves, from the cache to the
 * first count and from the second to the return, and the whole of a method that
 * does not sleep. So a unit is unpublished, a grace period passes, its count
 * drains, and another grace period passes; then none of its code is running.
 */
#include "internal.h"

static LIST_HEAD(units);

struct kobjrt_unit *kobjrt_unit_new(struct module *module, struct kobjrt_bundle *bundle)
{
	size_t name_size = strlen(module->name) + 1;
	struct kobjrt_unit *unit = kzalloc(sizeof(*unit) + name_size, GFP_KERNEL);

	if (unit)
		unit->calls = kobjrt_alloc_percpu(struct kobjrt_calls, GFP_KERNEL);
	if (!unit || !unit->calls) {
		kfree(unit);
		return ERR_PTR(kobjrt_refuse(-ENOMEM, "%s: no memory to register", module->name));
	}
	memcpy(unit->name, module->name, name_size);
	unit->module = module;
	unit->bundle = bundle;
	unit->ready = !bundle;
	unit->nr_refs = 1;
	INIT_LIST_HEAD(&unit->classes);
	INIT_LIST_HEAD(&unit->categories);
	INIT_LIST_HEAD(&unit->aliases);
	INIT_LIST_HEAD(&unit->overrides);
	INIT_LIST_HEAD(&unit->holdings);
	list_add(&unit->of_all, &units);
	return unit;
}

/* The unit of what @module sets up at run time */
struct kobjrt_unit *kobjrt_module_unit(struct module *module)
{
	struct kobjrt_unit *unit;

	lockdep_assert_held(&kobjrt_mutex);
	list_for_each_entry(unit, &units, of_all) {
		if (unit->module != module || unit->bundle || unit->removed)
			continue;
		return unit->removal ? ERR_PTR(-ENODEV) : unit;
	}
	return kobjrt_unit_new(module, NULL);
}

void kobjrt_unit_put(struct kobjrt_unit *unit)
{
	if (--unit->nr_refs)
		return;
	list_del(&unit->of_all);
	free_percpu(unit->calls);
	kfree(unit);
}

/* From here on nothing new can depend on @unit; kobjrt_units_remove() must follow. */
void kobjrt_unit_leave(struct kobjrt_unit *unit, struct list_head *removal)
{
	WRITE_ONCE(unit->removal, removal);
	list_add_tail(&unit->of_removal, removal);
}

#define for_each_unit(unit, removal) list_for_each_entry(unit, removal, of_removal)
#define for_each_class(realized, unit) list_for_each_entry(realized, &(unit)->classes, of_unit)

static void recall(struct list_head *loans)
{
	while (!list_empty(loans)) {
		struct kobjrt_loan *loan = list_first_entry(loans, struct kobjrt_loan, of_unit);

		loan->recall(loan);
	}
}

static void unpublish(struct list_head *removal)
{
	struct kobjrt_realized *realized;
	struct kobjrt_unit *unit;
	bool has_added = false;

	guard(kobjrt)();
	for_each_unit(unit, removal) {
		for_each_class(realized, unit)
			kobjrt_class_kill(realized);
		kobjrt_categories_hide(unit);
		recall(&unit->overrides);
		has_added |= unit->has_added;
	}
	if (has_added)
		kobjrt_methods_recall();
	kobjrt_bind_reconsider();
}

static void drain(struct list_head *removal)
{
	struct kobjrt_unit *unit;

	if (kobjrt_broken(KOBJRT_SKIP_DRAIN))
		return;
	for_each_unit(unit, removal)
		kobjrt_calls_drain(unit->calls, unit->name);
}

static void stop_methods(struct list_head *removal, struct module *module)
{
	struct kobjrt_unit *unit;

	synchronize_rcu_tasks();
	drain(removal);
	kobjrt_performs_recall(module, true);
	kobjrt_lock();
	for_each_unit(unit, removal)
		recall(&unit->holdings);
	kobjrt_unlock();
	synchronize_rcu_tasks();
}

/* The last methods may have released instances: those still get their destructors. */
static void stop_destructors(struct list_head *removal)
{
	struct kobjrt_unit *unit;

	kobjrt_flush();
	for_each_unit(unit, removal)
		WRITE_ONCE(unit->closed, true);
	/* A teardown is counted, or sees the flag: pairs with run_destructors(). */
	smp_mb();
	drain(removal);
}

static void report_leaks(struct kobjrt_realized *realized)
{
	unsigned long count = kobjrt_instance_count(realized->side);

	if (!count)
		return;
	pr_warn("kobjrt: %s leaked %lu instance%s of %s\n", realized->unit->name, count,
		count == 1 ? "" : "s", realized->name);
	kobjrt_track_report(realized);
}

/* In passes, since one unit's classes and categories may hold another's methods. */
static void bury(struct list_head *removal)
{
	struct kobjrt_realized *realized, *previous;
	struct kobjrt_alias *alias, *next_alias;
	struct kobjrt_unit *unit, *next;

	guard(kobjrt)();
	for_each_unit(unit, removal)
		kobjrt_categories_release(unit);
	for_each_unit(unit, removal) {
		list_for_each_entry_safe_reverse(realized, previous, &unit->classes, of_unit) {
			report_leaks(realized);
			kobjrt_class_bury(realized);
			cond_resched();
		}
	}
	list_for_each_entry_safe(unit, next, removal, of_removal) {
		list_for_each_entry_safe(alias, next_alias, &unit->aliases, of_unit)
			kfree(alias);
		if (unit->bundle)
			kobjrt_bundle_unuse(unit);
		unit->removed = true;
		kobjrt_unit_put(unit);
	}
}

/* Remove units of one module. Unless they were @published, none of their code has run. */
void kobjrt_units_remove(struct list_head *removal, bool published)
{
	struct module *module = list_first_entry(removal, struct kobjrt_unit, of_removal)->module;
	struct kobjrt_realized *realized;
	struct kobjrt_unit *unit;

	if (published) {
		kobjrt_performs_recall(module, false);
		kobjrt_flush();
	}
	unpublish(removal);
	kobjrt_bind_flush();
	if (published) {
		stop_methods(removal, module);
		stop_destructors(removal);
	}
	/* Unlocked, as a reader takes the lock; nothing is left that could add a class. */
	for_each_unit(unit, removal)
		for_each_class(realized, unit)
			kobjrt_debugfs_remove(realized);
	bury(removal);
	kobjrt_bind_flush();
}

/**
 * kobjrt_unregister_module() - remove all that a module has given the runtime
 * @module: THIS_MODULE
 *
 * That is its bundles, and its classes, methods, overrides, observers and
 * associated objects from run time. Afterwards none of its methods is running.
 * Instances that remain are logged, and answer as if revoked.
 *
 * Call it from the exit function, before freeing what the methods use. It is
 * done anyway when the module goes, as after a failed init.
 *
 * Context: Process context, outside any method or destructor. Sleeps for two
 * grace periods.
 */
void kobjrt_unregister_module(struct module *module)
{
	struct kobjrt_unit *unit;
	LIST_HEAD(removal);

	kobjrt_lock();
	list_for_each_entry(unit, &units, of_all)
		if (unit->module == module && !unit->removal)
			kobjrt_unit_leave(unit, &removal);
	kobjrt_unlock();
	if (!list_empty(&removal))
		kobjrt_units_remove(&removal, true);
}
EXPORT_SYMBOL_GPL(kobjrt_unregister_module);

static int module_event(struct notifier_block *block, unsigned long state, void *module)
{
	struct kobjrt_unit *unit;

	if (state != MODULE_STATE_GOING)
		return NOTIFY_DONE;
	kobjrt_unregister_module(module);
	/* It may have had selectors and nothing else. */
	kobjrt_performs_recall(module, true);
	kobjrt_bind_flush();

	guard(kobjrt)();
	list_for_each_entry(unit, &units, of_all)
		if (unit->module == module)
			unit->module = NULL;
	return NOTIFY_OK;
}

static struct notifier_block module_notifier = {
	.notifier_call = module_event,
	/* Ahead of static calls and jump labels, which forget the module's text */
	.priority = 100,
};

int kobjrt_units_init(void)
{
	return register_module_notifier(&module_notifier);
}

void kobjrt_units_exit(void)
{
	unregister_module_notifier(&module_notifier);
}
