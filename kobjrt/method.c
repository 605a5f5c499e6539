// SPDX-License-Identifier: GPL-2.0
/* Method lists: checking them, finding a method in them, and changing them at run time. */
#include "internal.h"

int kobjrt_method_use(struct kobjrt_method *method, struct kobjrt_unit *unit)
{
	struct kobjrt_selector *sel = method->sel;
	int err;

	if (method->nr_uses) {
		method->nr_uses++;
		return 0;
	}
	if (!sel || !method->imp)
		return kobjrt_refuse(-EINVAL, "%s: the method for %s has a NULL IMP or selector",
				     unit->name, sel ? sel->name : "?");
	if (strcmp(method->types, sel->types))
		return kobjrt_refuse(-EINVAL, "%s: the method for %s was built as %s, not %s",
				     unit->name, sel->name, method->types, sel->types);
	err = kobjrt_selector_use(sel);
	if (err)
		return err;

	/* One that was replaced a moment ago may still be running, and reading this. */
	if (method->calls != unit->calls)
		method->calls = unit->calls;
	method->unit = unit;
	method->nr_uses = 1;
	list_add_tail(&method->of_selector, &sel->methods);
	sel->nr_methods++;
	kobjrt_bind_later(sel);
	return 0;
}

void kobjrt_method_unuse(struct kobjrt_method *method)
{
	struct kobjrt_selector *sel = method->sel;

	if (--method->nr_uses)
		return;
	list_del(&method->of_selector);
	sel->nr_methods--;
	kobjrt_bind_later(sel);
	kobjrt_selector_unuse(sel);
}

/* Take a KOBJRT_IMP() into use for instances of @cls. */
int kobjrt_imp_use(struct kobjrt_method *method, struct kobjrt_class *cls)
{
	struct kobjrt_unit *unit;

	if (!method->self_class || !kobjrt_is_subclass(cls, method->self_class->cls))
		return kobjrt_refuse(-EINVAL, "%ps is not a KOBJRT_IMP() for %s%s", method->imp,
				     kobjrt_is_metaclass(cls) ? "the metaclass of " : "",
				     kobjrt_class_name(cls));
	unit = kobjrt_module_unit(method->owner);
	return PTR_ERR_OR_ZERO(unit) ?: kobjrt_method_use(method, unit);
}

static void unuse_methods(const struct kobjrt_members *members, unsigned int count)
{
	struct kobjrt_method *method;

	for (int meta = 0; meta < 2; meta++)
		kobjrt_for_each_member(method, members, meta) {
			if (!count--)
				return;
			kobjrt_method_unuse(method);
		}
}

static int check_side(const struct kobjrt_members *members, bool meta, const char *name)
{
	static DECLARE_BITMAP(seen, KOBJRT_NR_IDS);
	struct kobjrt_method *method;
	const char *twice = NULL;

	kobjrt_for_each_member(method, members, meta)
		if (__test_and_set_bit(method->sel->id, seen))
			twice = method->sel->name;
	kobjrt_for_each_member(method, members, meta)
		__clear_bit(method->sel->id, seen);
	return twice ? kobjrt_refuse(-EINVAL, "%s has selector %s twice", name, twice) : 0;
}

static int check_members(const struct kobjrt_members *members, const char *name)
{
	const struct kobjrt_property *property;

	kobjrt_for_each(property, members->properties) {
		int err = kobjrt_check_name("property", property->name);

		if (err)
			return err;
	}
	return check_side(members, false, name) ?: check_side(members, true, name);
}

/* Take into use what a class, or a category of it, brings: all of it or none. */
int kobjrt_members_use(const struct kobjrt_members *members, const char *name,
		       struct kobjrt_realized *realized, struct kobjrt_unit *unit,
		       struct kobjrt_category *category)
{
	struct kobjrt_method *method;
	unsigned int count = 0;
	int err;

	for (int meta = 0; meta < 2; meta++)
		kobjrt_for_each_member(method, members, meta) {
			err = kobjrt_method_use(method, unit);
			if (err)
				goto undo;
			count++;
			method->above = realized->side[meta].superclass ?: kobjrt_no_class.side;
			method->category = category;
			method->next = NULL;
		}
	err = check_members(members, name) ?: kobjrt_protocols_use(members->protocols);
	if (!err)
		return 0;
undo:
	unuse_methods(members, count);
	return err;
}

void kobjrt_members_unuse(const struct kobjrt_members *members)
{
	unuse_methods(members, UINT_MAX);
	kobjrt_protocols_unuse(members->protocols);
}

static struct kobjrt_method *find_member(const struct kobjrt_members *members, bool meta,
					 const struct kobjrt_selector *sel)
{
	struct kobjrt_method *method;

	kobjrt_for_each_member(method, members, meta)
		if (method->sel == sel)
			return method;
	return NULL;
}

static unsigned int find_added(const struct kobjrt_class *cls, const struct kobjrt_selector *sel)
{
	unsigned int i = 0;

	while (i < cls->nr_added && cls->added[i]->sel != sel)
		i++;
	return i;
}

/* What @cls has itself, beneath its categories */
static struct kobjrt_method *own_method(struct kobjrt_class *cls, const struct kobjrt_selector *sel)
{
	unsigned int i = find_added(cls, sel);

	if (i < cls->nr_added)
		return cls->added[i];
	return find_member(&kobjrt_desc(kobjrt_realized(cls))->members,
			   kobjrt_is_metaclass(cls), sel);
}

static struct kobjrt_method *find_in_categories(struct kobjrt_class *cls,
						const struct kobjrt_category *below,
						const struct kobjrt_selector *sel)
{
	struct kobjrt_method *found = NULL;
	struct kobjrt_category *category;

	list_for_each_entry(category, &kobjrt_realized(cls)->categories, of_class) {
		if (category == below)
			break;
		if (!category->leaving)
			found = find_member(&category->members, kobjrt_is_metaclass(cls), sel) ?:
				found;
	}
	return found;
}

/*
 * The method that @cls has for @sel, or has @below one of its categories.
 * @cls becomes the class that supplies it.
 */
struct kobjrt_method *kobjrt_find_method(struct kobjrt_class **cls,
					 const struct kobjrt_category *below,
					 const struct kobjrt_selector *sel)
{
	for (; *cls; *cls = (*cls)->superclass, below = NULL) {
		struct kobjrt_selector *withdrawn;
		struct kobjrt_method *method;

		method = find_in_categories(*cls, below, sel) ?: own_method(*cls, sel);
		if (method)
			return method;
		kobjrt_for_each(withdrawn, kobjrt_desc(kobjrt_realized(*cls))->withdrawn)
			if (withdrawn == sel)
				return NULL;
	}
	return NULL;
}

/* Set @count methods of @cls in one batch. The uses that the caller took are consumed. */
static int set_methods(struct kobjrt_class *cls, struct kobjrt_method **methods, int count)
{
	unsigned int nr_before = cls->nr_added, at[2];
	struct kobjrt_method **added;
	int i, err;

	if (nr_before >= KOBJRT_MAX_METHODS && find_added(cls, methods[0]->sel) == nr_before) {
		err = kobjrt_refuse(-E2BIG, "class %s has more than %d methods",
				    kobjrt_class_name(cls), KOBJRT_MAX_METHODS);
		goto unuse;
	}
	added = krealloc_array(cls->added, nr_before + count, sizeof(*added), GFP_KERNEL);
	if (!added) {
		err = kobjrt_refuse(-ENOMEM, "no memory for a method of %s",
				    kobjrt_class_name(cls));
		goto unuse;
	}
	cls->added = added;

	for (i = 0; i < count; i++) {
		methods[i]->unit->has_added = true;
		at[i] = find_added(cls, methods[i]->sel);
		if (at[i] == cls->nr_added)
			added[cls->nr_added++] = NULL;
		swap(added[at[i]], methods[i]);
	}
	err = kobjrt_caches_update(cls, GFP_KERNEL);
	if (err) {
		while (i--)
			swap(added[at[i]], methods[i]);
		cls->nr_added = nr_before;
	}
unuse:
	for (i = 0; i < count; i++)
		if (methods[i])
			kobjrt_method_unuse(methods[i]);
	return err;
}

static int check_changeable(struct kobjrt_class *cls)
{
	if (IS_ERR_OR_NULL(cls) || kobjrt_realized(cls)->hidden == cls ||
	    kobjrt_flagged(kobjrt_realized(cls), KOBJRT_CLASS_DYING))
		return kobjrt_refuse(-EINVAL, "a method change needs a class that is present");
	return 0;
}

static int set_imp(struct kobjrt_class *cls, struct kobjrt_method *method, bool replace)
{
	int err;

	guard(kobjrt)();
	err = check_changeable(cls);
	if (err)
		return err;
	if (!replace && own_method(cls, method->sel))
		return kobjrt_refuse_ratelimited(-EEXIST, "class %s already has a method for %s",
						 kobjrt_class_name(cls), method->sel->name);
	return kobjrt_imp_use(method, cls) ?: set_methods(cls, &method, 1);
}

/**
 * kobjrt_class_add_method() - give a class a method that it does not have itself
 * @cls: a class, or a metaclass for a class method
 * @method: a kobjrt_imp(). It is taken out again when its module unloads.
 *
 * It hides an inherited method, and lies beneath those of @cls's categories.
 *
 * Context: Process context. May sleep, but not for a grace period.
 * Return: 0, -EEXIST, -EINVAL if @method is for another class, -E2BIG or -ENOMEM.
 */
int kobjrt_class_add_method(struct kobjrt_class *cls, struct kobjrt_method *method)
{
	return set_imp(cls, method, false);
}
EXPORT_SYMBOL_GPL(kobjrt_class_add_method);

/**
 * kobjrt_class_replace_method() - give a class a method, whether it has one or not
 * @cls: a class, or a metaclass for a class method
 * @method: a kobjrt_imp(). When its module unloads, what @cls was compiled with returns.
 *
 * Context: Process context. May sleep, but not for a grace period.
 * Return: 0, -EINVAL if @method is for another class, -E2BIG or -ENOMEM.
 */
int kobjrt_class_replace_method(struct kobjrt_class *cls, struct kobjrt_method *method)
{
	return set_imp(cls, method, true);
}
EXPORT_SYMBOL_GPL(kobjrt_class_replace_method);

/*
 * @method's code under another selector, taken into use. A category may be
 * about to call it, so it is kept, for reuse, as long as the code is.
 */
static struct kobjrt_method *use_as(struct kobjrt_method *method, struct kobjrt_selector *sel,
				    struct kobjrt_unit *maker)
{
	struct kobjrt_method *original = method->original ?: method;
	struct kobjrt_unit *unit = method->unit;
	struct kobjrt_alias *alias;

	method = original->sel == sel ? original : NULL;
	list_for_each_entry(alias, &unit->aliases, of_unit)
		if (alias->method.original == original && alias->method.sel == sel &&
		    alias->maker == maker)
			method = &alias->method;
	if (!method) {
		alias = kzalloc(sizeof(*alias), GFP_KERNEL);
		if (!alias)
			return ERR_PTR(kobjrt_refuse(-ENOMEM, "no memory to exchange %s",
						     sel->name));
		method = &alias->method;
		method->sel = sel;
		method->types = original->types;
		method->imp = original->imp;
		method->original = original;
		alias->maker = maker;
		list_add(&alias->of_unit, &unit->aliases);
	}
	return ERR_PTR(kobjrt_method_use(method, unit)) ?: method;
}

int __kobjrt_class_exchange(struct kobjrt_class *cls, struct kobjrt_selector *a,
			    struct kobjrt_selector *b, struct module *user)
{
	struct kobjrt_method *of_a, *of_b, *methods[2];
	struct kobjrt_unit *maker;
	int err;

	guard(kobjrt)();
	err = check_changeable(cls);
	if (err)
		return err;
	of_a = own_method(cls, a);
	of_b = own_method(cls, b);
	if (!of_a || !of_b)
		return kobjrt_refuse(-ENOENT, "class %s has no method of its own for %s",
				     kobjrt_class_name(cls), of_a ? b->name : a->name);

	maker = kobjrt_module_unit(user);
	if (IS_ERR(maker))
		return PTR_ERR(maker);
	maker->has_added = true;
	methods[0] = use_as(of_b, a, maker);
	if (IS_ERR(methods[0]))
		return PTR_ERR(methods[0]);
	methods[1] = use_as(of_a, b, maker);
	if (IS_ERR(methods[1])) {
		kobjrt_method_unuse(methods[0]);
		return PTR_ERR(methods[1]);
	}
	return set_methods(cls, methods, 2);
}
EXPORT_SYMBOL_GPL(__kobjrt_class_exchange);

/* A class that leaves with its module's methods keeps them, for its instances' teardown. */
static bool leaves_before(const struct kobjrt_unit *unit, struct kobjrt_class *cls)
{
	return unit->removal && unit->removal != kobjrt_realized(cls)->unit->removal;
}

static bool leaves_without(struct kobjrt_class *cls, struct kobjrt_method *method)
{
	return leaves_before(method->unit, cls) ||
	       (method->original &&
		leaves_before(container_of(method, struct kobjrt_alias, method)->maker, cls));
}

/* Sort the methods that leave to the end of added[], and cut them off. */
static void recall_from(struct kobjrt_class *cls)
{
	unsigned int nr_before = cls->nr_added;

	for (unsigned int i = nr_before; i--;)
		if (leaves_without(cls, cls->added[i])) {
			cls->nr_added--;
			swap(cls->added[i], cls->added[cls->nr_added]);
		}
	if (cls->nr_added == nr_before)
		return;
	kobjrt_caches_update(cls, GFP_KERNEL | __GFP_NOFAIL);
	for (unsigned int i = cls->nr_added; i < nr_before; i++)
		kobjrt_method_unuse(cls->added[i]);
}

/* Take what leaving units have set at run time out of the classes that stay. */
void kobjrt_methods_recall(void)
{
	struct kobjrt_realized *realized;

	kobjrt_for_each_in_tree(realized, kobjrt_root) {
		recall_from(&realized->side[0]);
		recall_from(&realized->side[1]);
	}
}
