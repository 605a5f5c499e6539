// SPDX-License-Identifier: GPL-2.0
/*
 * The registry and tree of classes. A class is begun (it has a number and a
 * name), finished (it has caches, and instances can be made), killed (sends
 * fail), buried (its module may go) and, when nothing uses it, freed.
 */
#include <linux/bitmap.h>
#include <linux/hashtable.h>
#include "trace.h"

struct kobjrt_class *kobjrt_classes[KOBJRT_MAX_CLASSES + 1];
EXPORT_SYMBOL_GPL(kobjrt_classes);

/* Number 0: what lies above the root, and the class of memory leaked on purpose */
struct kobjrt_realized kobjrt_no_class = { .name = "(none)" };
struct kobjrt_realized *kobjrt_root;

static DEFINE_HASHTABLE(names, 12);
static DECLARE_BITMAP(numbers, KOBJRT_MAX_CLASSES + 1);
static unsigned int nr_classes;
static struct kmem_cache *class_slab;

int kobjrt_classes_init(void)
{
	static const u16 no_ancestors[1];

	guard(kobjrt)();
	for (int meta = 0; meta < 2; meta++) {
		struct kobjrt_class *cls = &kobjrt_no_class.side[meta];

		cls->index = meta ? KOBJRT_VIEW_CLASS : KOBJRT_VIEW_INSTANCE;
		cls->super.isa = KOBJRT_VIEW_CLASS;
		cls->ancestors = no_ancestors;
		cls->flags = KOBJRT_CLASS_UNREADY | KOBJRT_CLASS_DYING | KOBJRT_CLASS_GONE;
		RCU_INIT_POINTER(cls->cache, kobjrt_empty_cache);
	}
	__set_bit(0, numbers);
	kobjrt_classes[0] = kobjrt_no_class.side;
	kobjrt_caches_publish(&kobjrt_no_class);

	class_slab = KMEM_CACHE(kobjrt_realized, 0);
	return class_slab ? 0 : -ENOMEM;
}

void kobjrt_classes_exit(void)
{
	kmem_cache_destroy(class_slab);
}

/* With those that are gone but not yet freed */
unsigned int kobjrt_class_count(void)
{
	return nr_classes;
}

/* Before taking the lock to add classes: ones that are gone must not fill the table. */
void kobjrt_class_make_room(void)
{
	/* A stale count costs a needless flush, or a refusal at the very limit. */
	if (data_race(nr_classes) + 64 > KOBJRT_MAX_CLASSES)
		kobjrt_reaper_flush();
}

const struct kobjrt_class_desc *kobjrt_desc(const struct kobjrt_realized *realized)
{
	static const struct kobjrt_class_desc nothing;

	return realized->ref ? realized->ref->desc : &nothing;
}

struct kobjrt_realized *kobjrt_tree_next(struct kobjrt_realized *at, struct kobjrt_realized *top)
{
	if (!list_empty(&at->children))
		return list_first_entry(&at->children, struct kobjrt_realized, sibling);
	for (; at != top; at = kobjrt_parent(at))
		if (!list_is_last(&at->sibling, &kobjrt_parent(at)->children))
			return list_next_entry(at, sibling);
	return NULL;
}

struct kobjrt_realized *kobjrt_class_find(const char *name)
{
	struct kobjrt_realized *realized;

	lockdep_assert_held(&kobjrt_mutex);
	hash_for_each_possible(names, realized, by_name, kobjrt_name_hash(name))
		if (!strcmp(realized->name, name))
			return realized;
	return NULL;
}

/*
 * Keep @realized, and its module unless that is @user. A module whose init
 * fails is freed whatever its count, so no other may depend on it until it is
 * live. An open file, with no @user, may: it copes with the class's going.
 */
int kobjrt_class_pin(struct kobjrt_realized *realized, struct module *user)
{
	struct kobjrt_unit *unit = realized->unit;

	lockdep_assert_held(&kobjrt_mutex);
	if (kobjrt_flagged(realized, KOBJRT_CLASS_UNREADY | KOBJRT_CLASS_DYING) || unit->removal)
		return -ENOENT;
	if (unit->module != user) {
		if (user && (!unit->ready || unit->module->state != MODULE_STATE_LIVE))
			return -ENOENT;
		if (!try_module_get(unit->module))
			return -ENOENT;
	}
	realized->nr_pins++;
	return 0;
}

void kobjrt_class_unpin(struct kobjrt_realized *realized, struct module *user)
{
	lockdep_assert_held(&kobjrt_mutex);
	if (realized->unit->module != user)
		module_put(realized->unit->module);
	realized->nr_pins--;
	kobjrt_instance_gone(realized);
}

struct kobjrt_class *__kobjrt_class_get(const char *name, struct module *user)
{
	struct kobjrt_realized *realized;

	guard(kobjrt)();
	realized = kobjrt_class_find(name);
	if (!realized || kobjrt_class_pin(realized, user))
		return ERR_PTR(-ENOENT);
	return &realized->side[0];
}
EXPORT_SYMBOL_GPL(__kobjrt_class_get);

void __kobjrt_class_put(struct kobjrt_class *cls, struct module *user)
{
	if (IS_ERR_OR_NULL(cls))
		return;
	guard(kobjrt)();
	kobjrt_class_unpin(kobjrt_realized(cls), user);
}
EXPORT_SYMBOL_GPL(__kobjrt_class_put);

static int check_new_class(struct kobjrt_realized *parent, const char *name,
			   struct kobjrt_unit *unit)
{
	int err = kobjrt_check_name("class", name);
	struct kobjrt_realized *other;

	if (err)
		return err;
	other = kobjrt_class_find(name);
	if (other)
		return kobjrt_refuse(-EEXIST, "%s: class %s is already registered by %s",
				     unit->name, name, other->unit->name);
	if (parent && parent->side[0].depth == KOBJRT_MAX_DEPTH)
		return kobjrt_refuse(-E2BIG, "%s: class %s is more than %d levels deep",
				     unit->name, name, KOBJRT_MAX_DEPTH);
	if (nr_classes == KOBJRT_MAX_CLASSES)
		return kobjrt_refuse(-ENOSPC, "%s: no room for class %s: the limit is %d",
				     unit->name, name, KOBJRT_MAX_CLASSES);
	return 0;
}

/* Returns where the next array can go. */
static u16 *init_side(struct kobjrt_class *cls, struct kobjrt_class *superclass, u16 index,
		      u16 *ancestors)
{
	cls->superclass = superclass;
	cls->index = index;
	cls->flags = KOBJRT_CLASS_UNREADY;
	refcount_set(&cls->super.refs, 1);
	RCU_INIT_POINTER(cls->cache, kobjrt_empty_cache);
	if (superclass) {
		cls->depth = superclass->depth + 1;
		memcpy(ancestors, superclass->ancestors, cls->depth * sizeof(*ancestors));
	}
	ancestors[cls->depth] = index;
	cls->ancestors = ancestors;
	return ancestors + cls->depth + 1;
}

/* Both sides' ancestors and the name share one allocation. */
static struct kobjrt_realized *alloc_class(struct kobjrt_realized *parent, const char *name)
{
	unsigned int nr_ancestors = parent ? 2 * parent->side[0].depth + 5 : 3;
	u16 number = find_first_zero_bit(numbers, KOBJRT_MAX_CLASSES + 1);
	struct kobjrt_realized *realized = kmem_cache_zalloc(class_slab, GFP_KERNEL);
	struct kobjrt_counts __percpu *counts =
		kobjrt_alloc_percpu(struct kobjrt_counts, GFP_KERNEL);
	size_t name_size = strlen(name) + 1;
	u16 *tail = kmalloc(nr_ancestors * sizeof(*tail) + name_size, GFP_KERNEL);
	struct kobjrt_class *cls;

	if (!realized || !counts || !tail) {
		if (realized)
			kmem_cache_free(class_slab, realized);
		free_percpu(counts);
		kfree(tail);
		return NULL;
	}

	cls = realized->side;
	tail = init_side(&cls[0], parent ? &parent->side[0] : NULL, number, tail);
	tail = init_side(&cls[1], parent ? &parent->side[1] : &cls[0],
			 number | KOBJRT_VIEW_CLASS, tail);
	cls[0].super.isa = cls[1].index;
	cls[1].super.isa = (parent ? kobjrt_root : realized)->side[1].index;
	realized->name = memcpy(tail, name, name_size);
	realized->counts = counts;
	realized->isa = number;
	INIT_LIST_HEAD(&realized->children);
	INIT_LIST_HEAD(&realized->sibling);
	INIT_LIST_HEAD(&realized->categories);
	return realized;
}

static void inherit(struct kobjrt_realized *realized, struct kobjrt_realized *parent)
{
	realized->instance_size = parent->instance_size;
	realized->instance_align = parent->instance_align;
	realized->isa |= parent->isa & (KOBJRT_ISA_REVOCABLE | KOBJRT_ISA_IVARS);
	kobjrt_flag(realized, 0,
		    parent->side[0].flags & (KOBJRT_CLASS_INITS | KOBJRT_CLASS_DESTROYS));
	list_add_tail(&realized->sibling, &parent->children);
}

/* Only the root has no @parent. From here on, the class goes when @unit does. */
struct kobjrt_realized *kobjrt_class_begin(struct kobjrt_realized *parent, const char *name,
					   struct kobjrt_unit *unit)
{
	bool foreign = parent && parent->unit != unit;
	struct kobjrt_realized *realized;
	int err;

	err = check_new_class(parent, name, unit);
	if (err)
		return ERR_PTR(err);
	if (foreign ? kobjrt_class_pin(parent, unit->module) :
		      parent && kobjrt_flagged(parent, KOBJRT_CLASS_UNREADY | KOBJRT_CLASS_DYING))
		return ERR_PTR(kobjrt_refuse(-ENOENT, "%s: superclass %s of %s is not registered",
					     unit->name, parent->name, name));
	realized = alloc_class(parent, name);
	if (!realized) {
		if (foreign)
			kobjrt_class_unpin(parent, unit->module);
		return ERR_PTR(kobjrt_refuse(-ENOMEM, "%s: no memory for class %s",
					     unit->name, name));
	}

	if (parent)
		inherit(realized, parent);
	else
		kobjrt_root = realized;
	realized->unit = unit;
	unit->nr_refs++;
	list_add_tail(&realized->of_unit, &unit->classes);
	hash_add(names, &realized->by_name, kobjrt_name_hash(name));
	__set_bit(realized->side[0].index, numbers);
	nr_classes++;
	kobjrt_classes[realized->side[0].index] = realized->side;
	kobjrt_caches_publish(realized);
	return realized;
}

/* On failure the class is as it was, but for having joined its zone. */
int kobjrt_class_finish(struct kobjrt_realized *realized)
{
	struct kobjrt_class *cls = realized->side;
	int err;

	if (realized->instance_size > KMALLOC_MAX_SIZE / 2)
		return kobjrt_refuse(-E2BIG, "class %s is larger than %lu bytes", realized->name,
				     (unsigned long)KMALLOC_MAX_SIZE / 2);
	kobjrt_class_set_sizes(realized);
	err = kobjrt_zone_join(realized, kobjrt_desc(realized)->zone);
	if (err)
		return err;

	kobjrt_flag(realized, KOBJRT_CLASS_UNREADY, 0);
	err = kobjrt_caches_draft(&cls[0], GFP_KERNEL) ?:
	      kobjrt_caches_draft(&cls[1], GFP_KERNEL) ?:
	      kobjrt_protocols_check(realized);
	if (err) {
		kobjrt_caches_discard(&cls[0]);
		kobjrt_caches_discard(&cls[1]);
		kobjrt_flag(realized, 0, KOBJRT_CLASS_UNREADY);
		return err;
	}
	kobjrt_caches_commit(&cls[0]);
	kobjrt_caches_commit(&cls[1]);
	trace_kobjrt_register(realized);
	return 0;
}

/* Whether @name, a subclass or category, was compiled against the @base that is here */
int kobjrt_check_layout(const char *name, struct kobjrt_realized *base, u32 version, u32 size)
{
	if (size != base->instance_size)
		return kobjrt_refuse(-EINVAL,
				     "%s was built for a %s of %u bytes, not %u: rebuild it",
				     name, base->name, size, base->instance_size);
	if (version != kobjrt_desc(base)->version)
		return kobjrt_refuse(-EINVAL,
				     "%s was built for version %u of %s, not %u: rebuild it",
				     name, version, base->name, kobjrt_desc(base)->version);
	return 0;
}

static int adopt_description(struct kobjrt_realized *realized, struct kobjrt_class_ref *ref)
{
	const struct kobjrt_class_desc *desc = ref->desc;
	const struct kobjrt_ivar *ivar;
	int err;

	realized->instance_size = desc->instance_size;
	realized->instance_align = max(realized->instance_align, desc->instance_align);
	if (ref == &kobjrt_def_kobjrt_revocable)
		realized->isa |= KOBJRT_ISA_REVOCABLE;
	kobjrt_flag(realized, 0, (desc->abstract ? KOBJRT_CLASS_ABSTRACT : 0) |
				 (desc->init ? KOBJRT_CLASS_INITS : 0) |
				 (desc->destroy ? KOBJRT_CLASS_DESTROYS : 0));
	kobjrt_for_each(ivar, desc->ivars) {
		err = kobjrt_ivar_add(realized, ivar);
		if (err)
			return err;
	}

	err = kobjrt_members_use(&desc->members, desc->name, realized, realized->unit, NULL);
	if (err)
		return err;
	err = kobjrt_selectors_use(desc->withdrawn);
	if (err)
		kobjrt_members_unuse(&desc->members);
	else
		realized->ref = ref;
	return err;
}

/* Begin and finish a compiled class. @ref->cls stays NULL until its whole bundle is in. */
int kobjrt_class_realize(struct kobjrt_class_ref *ref, struct kobjrt_unit *unit)
{
	const struct kobjrt_class_desc *desc = ref->desc;
	struct kobjrt_realized *parent = NULL, *realized;
	int err;

	if (kobjrt_root) {
		parent = kobjrt_class_of_ref(desc->superclass);
		if (!parent)
			return kobjrt_refuse(-ENOENT, "%s: the superclass of %s is not registered",
					     unit->name, desc->name);
		err = kobjrt_check_layout(desc->name, parent, desc->super_version,
					  desc->instance_start);
		if (err)
			return err;
	}
	realized = kobjrt_class_begin(parent, desc->name, unit);
	return PTR_ERR_OR_ZERO(realized) ?: adopt_description(realized, ref) ?:
	       kobjrt_class_finish(realized);
}

/* By name, which also finds a class whose bundle is still being taken in */
struct kobjrt_realized *kobjrt_class_of_ref(const struct kobjrt_class_ref *ref)
{
	struct kobjrt_realized *realized;

	realized = ref && ref->desc ? kobjrt_class_find(ref->desc->name) : NULL;
	return realized && realized->ref == ref ? realized : NULL;
}

/* Make sends and allocations fail. Subclasses cannot outlive it, whoever's they are. */
void kobjrt_class_kill(struct kobjrt_realized *top)
{
	struct kobjrt_realized *realized;

	if (kobjrt_flagged(top, KOBJRT_CLASS_DYING))
		return;
	kobjrt_for_each_in_tree(realized, top) {
		kobjrt_flag(realized, 0, KOBJRT_CLASS_DYING);
		kobjrt_caches_publish(realized);
	}
}

/* Let go of everything in the class's module. None of its code is running. */
void kobjrt_class_bury(struct kobjrt_realized *realized)
{
	struct kobjrt_realized *parent = kobjrt_parent(realized), *below;
	const struct kobjrt_class_desc *desc = kobjrt_desc(realized);

	if (!kobjrt_flagged(realized, KOBJRT_CLASS_UNREADY))
		trace_kobjrt_unregister(realized);
	/* A subclass that another unit made during a failed registration shares its caches. */
	kobjrt_for_each_in_tree(below, realized) {
		kobjrt_flag(below, 0, KOBJRT_CLASS_GONE);
		kobjrt_caches_drop(below);
	}

	for (struct kobjrt_class *cls = realized->side; cls < realized->side + 2; cls++)
		while (cls->nr_added)
			kobjrt_method_unuse(cls->added[--cls->nr_added]);
	kobjrt_members_unuse(&desc->members);
	kobjrt_selectors_unuse(desc->withdrawn);
	if (realized->ref)
		WRITE_ONCE(realized->ref->cls, NULL);
	realized->ref = NULL;

	if (realized->zone)
		kobjrt_zone_leave(realized->zone);
	hash_del(&realized->by_name);
	kobjrt_retire_class(realized);
	if (parent && parent->unit != realized->unit)
		kobjrt_class_unpin(parent, realized->unit->module);
}

void kobjrt_class_free(struct kobjrt_realized *realized)
{
	u16 number = realized->side[0].index;

	if (realized == kobjrt_root)
		kobjrt_root = NULL;
	if (realized->zone)
		kobjrt_zone_put(realized);
	kobjrt_classes[number] = kobjrt_no_class.side;
	__clear_bit(number, numbers);
	nr_classes--;

	kobjrt_unit_put(realized->unit);
	kobjrt_ivars_free(realized);
	free_percpu(realized->counts);
	kfree(realized->hidden);
	kfree(realized->side[0].added);
	kfree(realized->side[1].added);
	kfree(realized->side[0].ancestors);
	kmem_cache_free(class_slab, realized);
}

/**
 * kobjrt_class_name() - the name of a class, which its metaclass shares
 * @cls: the class
 *
 * Context: Any context.
 */
const char *kobjrt_class_name(const struct kobjrt_class *cls)
{
	if ((cls->index & KOBJRT_ISA_VIEW) == KOBJRT_VIEW_HIDDEN)
		return container_of(cls, struct kobjrt_hidden, cls)->name;
	return kobjrt_realized(cls)->name;
}
EXPORT_SYMBOL_GPL(kobjrt_class_name);

/**
 * kobjrt_instance_size() - the size of a class's instances, without extra bytes
 * @cls: the class
 *
 * Context: Any context.
 */
size_t kobjrt_instance_size(const struct kobjrt_class *cls)
{
	return kobjrt_realized(cls)->instance_size;
}
EXPORT_SYMBOL_GPL(kobjrt_instance_size);
