// SPDX-License-Identifier: GPL-2.0
/*
 * Changing an object's isa: to its class's hidden subclass, while it has an
 * observer or an override, and to another class.
 */
#include "side.h"

static struct kobjrt_class *new_hidden(struct kobjrt_realized *realized)
{
	static const char prefix[] = "hidden ";
	size_t name_size = sizeof(prefix) + strlen(realized->name);
	struct kobjrt_class *cls = realized->side;
	struct kobjrt_hidden *hidden;

	hidden = kzalloc(sizeof(*hidden) + name_size, GFP_KERNEL);
	if (!hidden)
		return NULL;
	snprintf(hidden->name, name_size, "%s%s", prefix, realized->name);
	/* To kind-of it is its superclass over again. */
	hidden->cls.super = cls->super;
	hidden->cls.superclass = cls;
	hidden->cls.ancestors = cls->ancestors;
	hidden->cls.depth = cls->depth;
	hidden->cls.index = cls->index | KOBJRT_VIEW_HIDDEN;
	hidden->cls.flags = KOBJRT_CLASS_UNREADY;
	RCU_INIT_POINTER(hidden->cls.cache, kobjrt_empty_cache);
	return &hidden->cls;
}

/* It is made on first use, and kept. With an empty cache it is slow, but right. */
static int prepare_hidden(struct kobjrt_realized *realized, bool redraft)
{
	if (!realized->hidden) {
		realized->hidden = new_hidden(realized);
		if (!realized->hidden)
			return -ENOMEM;
	}
	if (redraft || !realized->hidden->owns_cache)
		return kobjrt_hidden_cache_update(realized);
	return 0;
}

/* Count an observer or override. @redraft if the hidden cache must now omit more. */
int kobjrt_special_add(struct kobjrt_side *side, bool redraft)
{
	struct kobjrt_realized *realized = kobjrt_realized_of(side->obj);
	int err;

	if (kobjrt_is_revoked(side->obj) || kobjrt_flagged(realized, KOBJRT_CLASS_DYING))
		return -ENODEV;
	err = prepare_hidden(realized, redraft);
	if (!err && !side->nr_specials++)
		kobjrt_isa_update(side->obj, KOBJRT_ISA_VIEW, KOBJRT_VIEW_HIDDEN);
	return err;
}

void kobjrt_special_remove(struct kobjrt_side *side)
{
	if (!--side->nr_specials)
		kobjrt_isa_update(side->obj, KOBJRT_ISA_VIEW, KOBJRT_VIEW_INSTANCE);
}

/* Whether the levels from @realized up to its ancestor with @other add nothing to an instance */
static bool adds_only_methods(struct kobjrt_realized *realized, struct kobjrt_realized *other)
{
	for (; !kobjrt_is_subclass(other->side, realized->side); realized = kobjrt_parent(realized))
		if (realized->instance_size != kobjrt_parent(realized)->instance_size ||
		    realized->instance_align != kobjrt_parent(realized)->instance_align ||
		    kobjrt_desc(realized)->init || kobjrt_desc(realized)->destroy)
			return false;
	return true;
}

static int check_change(struct kobjrt_object *obj, struct kobjrt_class *cls)
{
	struct kobjrt_realized *from = kobjrt_realized_of(obj), *to = kobjrt_realized(cls);
	struct kobjrt_side *side = kobjrt_side_find(obj);

	if (kobjrt_is_revoked(obj) || kobjrt_flagged(from, KOBJRT_CLASS_DYING) ||
	    kobjrt_flagged(to, KOBJRT_CLASS_DYING))
		return -ENODEV;
	if ((cls->flags & (KOBJRT_CLASS_UNREADY | KOBJRT_CLASS_ABSTRACT)) ||
	    from->zone != to->zone ||
	    !adds_only_methods(from, to) || !adds_only_methods(to, from) ||
	    (side && !kobjrt_overrides_suit(side, cls)))
		return kobjrt_refuse(-EINVAL, "a %s cannot become a %s", from->name, to->name);
	return side && side->nr_specials ? prepare_hidden(to, true) : 0;
}

static void move_counts(struct kobjrt_object *obj, struct kobjrt_realized *from,
			struct kobjrt_realized *to)
{
	u32 isa = READ_ONCE(obj->isa);
	long extra = isa & KOBJRT_ISA_EXTRA ? ksize(obj) - from->alloc_size : 0;

	if (isa & KOBJRT_ISA_EXTERNAL) {
		atomic_inc(&to->nr_external);
		atomic_dec(&from->nr_external);
		return;
	}
	this_cpu_inc(to->counts->allocs);
	this_cpu_add(to->counts->extra_bytes, extra);
	this_cpu_dec(from->counts->allocs);
	this_cpu_sub(from->counts->extra_bytes, extra);
}

int __kobjrt_set_class(struct kobjrt_object *obj, struct kobjrt_class *cls)
{
	struct kobjrt_realized *from;
	u32 levels;
	int err;

	if (!kobjrt_is_instance(obj) || IS_ERR_OR_NULL(cls))
		return kobjrt_refuse(-EINVAL, "a change of class needs an instance and a class");
	guard(kobjrt)();
	err = check_change(obj, cls);
	if (err)
		return err;

	from = kobjrt_realized_of(obj);
	levels = READ_ONCE(obj->isa) & KOBJRT_ISA_LEVELS ? cls->depth + 1 : 0;
	kobjrt_isa_update(obj, KOBJRT_ISA_NUMBER | KOBJRT_ISA_LEVELS,
			  cls->index | levels << KOBJRT_ISA_LEVELS_SHIFT);
	move_counts(obj, from, kobjrt_realized(cls));
	return 0;
}
EXPORT_SYMBOL_GPL(__kobjrt_set_class);
