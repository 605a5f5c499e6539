// SPDX-License-Identifier: GPL-2.0
/*
 * Categories. One that is being removed leaves the caches first, but stays on
 * its class's list until its methods have drained, so that what they call next
 * is kept up to date for a task that is asleep inside one.
 */
#include "trace.h"

#define for_each_category(category, unit) \
	list_for_each_entry(category, &(unit)->categories, of_unit)

static bool is_foreign(const struct kobjrt_category *category)
{
	return kobjrt_realized(category->cls)->unit != category->unit;
}

/* Check @category and take it into use, without attaching it yet. */
int kobjrt_category_prepare(struct kobjrt_category *category, struct kobjrt_unit *unit)
{
	const struct kobjrt_category_target *target = category->target;
	struct kobjrt_realized *realized = kobjrt_class_of_ref(target->ref);
	bool foreign = realized && realized->unit != unit;
	int err;

	err = kobjrt_check_name("category", category->name);
	if (err)
		return err;
	if (category->unit)
		return kobjrt_refuse(-EEXIST, "%s: category %s is registered twice", unit->name,
				     category->name);
	if (!realized || (foreign && kobjrt_class_pin(realized, unit->module)))
		return kobjrt_refuse(-ENOENT, "%s: the class of category %s is not registered",
				     unit->name, category->name);
	err = kobjrt_check_layout(category->name, realized, target->version,
				  target->instance_size) ?:
	      kobjrt_members_use(&category->members, category->name, realized, unit, category);
	if (err) {
		if (foreign)
			kobjrt_class_unpin(realized, unit->module);
		return err;
	}

	category->unit = unit;
	category->cls = realized->side;
	category->leaving = false;
	INIT_LIST_HEAD(&category->of_class);
	list_add_tail(&category->of_unit, &unit->categories);
	return 0;
}

int kobjrt_categories_attach(struct kobjrt_unit *unit)
{
	struct kobjrt_category *category;
	int err = 0;

	for_each_category(category, unit)
		list_add_tail(&category->of_class, &kobjrt_realized(category->cls)->categories);
	for_each_category(category, unit)
		err = err ?: kobjrt_caches_draft(&category->cls[0], GFP_KERNEL) ?:
			     kobjrt_caches_draft(&category->cls[1], GFP_KERNEL);
	for_each_category(category, unit)
		err = err ?: kobjrt_protocols_check(kobjrt_realized(category->cls));

	if (err) {
		for_each_category(category, unit) {
			kobjrt_caches_discard(&category->cls[0]);
			kobjrt_caches_discard(&category->cls[1]);
			list_del_init(&category->of_class);
		}
		return err;
	}
	/* Superclasses first: a class that shares a cache takes its superclass's. */
	for (unsigned int depth = 0; depth <= KOBJRT_MAX_DEPTH; depth++) {
		for_each_category(category, unit) {
			if (category->cls->depth != depth)
				continue;
			kobjrt_caches_commit(&category->cls[0]);
			kobjrt_caches_commit(&category->cls[1]);
			trace_kobjrt_category(category, true);
		}
	}
	return 0;
}

void kobjrt_categories_hide(struct kobjrt_unit *unit)
{
	struct kobjrt_category *category;

	for_each_category(category, unit) {
		if (list_empty(&category->of_class))
			continue;
		category->leaving = true;
		kobjrt_caches_update(&category->cls[0], GFP_KERNEL | __GFP_NOFAIL);
		kobjrt_caches_update(&category->cls[1], GFP_KERNEL | __GFP_NOFAIL);
		trace_kobjrt_category(category, false);
	}
}

void kobjrt_categories_release(struct kobjrt_unit *unit)
{
	struct kobjrt_category *category;

	for_each_category(category, unit) {
		list_del(&category->of_class);
		kobjrt_members_unuse(&category->members);
		if (is_foreign(category))
			kobjrt_class_unpin(kobjrt_realized(category->cls), unit->module);
		category->unit = NULL;
	}
}

/* Point each method of @cls's categories at the one that it now hides. */
void kobjrt_categories_link(struct kobjrt_class *cls)
{
	struct kobjrt_category *category;
	struct kobjrt_method *method;

	list_for_each_entry(category, &kobjrt_realized(cls)->categories, of_class)
		kobjrt_for_each_member(method, &category->members, kobjrt_is_metaclass(cls)) {
			struct kobjrt_class *from = cls;
			void *next = kobjrt_find_method(&from, category, method->sel);

			/* Pairs with the address dependency in kobjrt_next(). */
			smp_store_release(&method->next, next);
		}
}
