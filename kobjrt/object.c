// SPDX-License-Identifier: GPL-2.0
/*
 * Making objects. Extra bytes follow the instance. The last word of the
 * allocation links a dead object into the queue for teardown: a word of its own
 * if the class has anything to tear down, else one that is of no more use.
 */
#include <linux/log2.h>
#include "trace.h"

#define UNALLOCATABLE (KOBJRT_CLASS_UNREADY | KOBJRT_CLASS_ABSTRACT | KOBJRT_CLASS_DYING)
#define NOT_PLAIN \
	(UNALLOCATABLE | KOBJRT_CLASS_ALLOCATES | KOBJRT_CLASS_SPECIAL | KOBJRT_CLASS_DESTROYS)

/* Returns the old isa. A revoked object stays revoked, whatever is asked. */
u32 kobjrt_isa_update(struct kobjrt_object *obj, u32 clear, u32 set)
{
	u32 old = READ_ONCE(obj->isa), new;

	do {
		new = (old & ~clear) | set;
		if ((old & KOBJRT_ISA_VIEW) == KOBJRT_VIEW_REVOKED)
			new = (new & ~KOBJRT_ISA_VIEW) | KOBJRT_VIEW_REVOKED;
	} while (!try_cmpxchg(&obj->isa, &old, new));
	return old;
}

struct kobjrt_class *__kobjrt_isa(const struct kobjrt_object *obj)
{
	/* Pairs with the cmpxchg that hid the object, after its hidden class was made. */
	u32 isa = smp_load_acquire(&obj->isa);

	if ((isa & KOBJRT_ISA_VIEW) == KOBJRT_VIEW_HIDDEN)
		return kobjrt_realized_at(isa)->hidden;
	return __kobjrt_class_of(obj);
}
EXPORT_SYMBOL_GPL(__kobjrt_isa);

/* The bytes to allocate for an instance of @size, extra bytes included */
static size_t padded(const struct kobjrt_realized *realized, size_t size)
{
	if (kobjrt_flagged(realized, KOBJRT_CLASS_DESTROYS) ||
	    (realized->isa & (KOBJRT_ISA_IVARS | KOBJRT_ISA_REVOCABLE)))
		size += sizeof(void *);
	return __kobjrt_least_bytes(size);
}

/* kmalloc() promises more than its least alignment only to a power of two. */
static size_t kmalloc_bytes(const struct kobjrt_realized *realized, size_t size)
{
	return realized->instance_align > ARCH_KMALLOC_MINALIGN ? roundup_pow_of_two(size) : size;
}

void kobjrt_class_set_sizes(struct kobjrt_realized *realized)
{
	realized->instance_size = ALIGN(realized->instance_size, realized->instance_align);
	realized->alloc_size = kmalloc_bytes(realized, padded(realized, realized->instance_size));
	if (realized->isa & KOBJRT_ISA_REVOCABLE)
		kobjrt_flag(realized, 0, KOBJRT_CLASS_SPECIAL);
}

size_t kobjrt_object_bytes(struct kobjrt_object *obj)
{
	u32 isa = READ_ONCE(obj->isa);
	struct kobjrt_realized *realized = kobjrt_realized_at(isa);

	if (isa & KOBJRT_ISA_ZONED)
		return realized->zone->size;
	return isa & KOBJRT_ISA_EXTRA ? ksize(obj) : realized->alloc_size;
}

void *__kobjrt_extra(struct kobjrt_object *obj)
{
	return (void *)obj + kobjrt_realized_of(obj)->instance_size;
}
EXPORT_SYMBOL_GPL(__kobjrt_extra);

static noinline int check_allocatable(struct kobjrt_class *cls)
{
	u8 flags = cls ? READ_ONCE(cls->flags) : KOBJRT_CLASS_DYING;

	if (flags & KOBJRT_CLASS_DYING)
		return -ENODEV;
	if (flags & UNALLOCATABLE)
		return kobjrt_refuse_ratelimited(-EINVAL, "cannot allocate %s: it is %s",
						 kobjrt_class_name(cls),
						 flags & KOBJRT_CLASS_ABSTRACT ? "abstract" :
						 "not a registered class");
	return 0;
}

static noinline struct kobjrt_object *out_of_memory(struct kobjrt_realized *realized)
{
	atomic_long_inc(&realized->zone->failures);
	this_cpu_dec(realized->counts->allocs);
	kobjrt_instance_gone(realized);
	return ERR_PTR(-ENOMEM);
}

static struct kobjrt_object *set_header(struct kobjrt_object *obj, u32 isa)
{
	obj->isa = isa;
	refcount_set(&obj->refs, 1);
	return obj;
}

static __always_inline struct kobjrt_object *born(struct kobjrt_object *obj, u32 isa, gfp_t gfp)
{
	set_header(obj, isa);
	if (static_branch_unlikely(&kobjrt_tracking))
		kobjrt_track(obj, gfp);
	trace_kobjrt_alloc(obj);
	return obj;
}

static int check_extra(const struct kobjrt_realized *realized, size_t extra)
{
	if (extra > SIZE_MAX - realized->alloc_size)
		return kobjrt_refuse_ratelimited(-EOVERFLOW, "%zu extra bytes overflow a %s", extra,
						 realized->name);
	if (extra > KMALLOC_MAX_SIZE / 2 - realized->instance_size ||
	    (realized->zone->size &&
	     padded(realized, realized->instance_size + extra) > realized->zone->size))
		return kobjrt_refuse_ratelimited(-E2BIG,
						 "a %s with %zu extra bytes does not fit zone %s",
						 realized->name, extra, realized->zone->def.name);
	return 0;
}

/*
 * The instance is counted before anything can sleep, so that a class that is
 * seen to be alive here is seen to have an instance when it is removed.
 */
struct kobjrt_object *kobjrt_object_alloc(struct kobjrt_class *cls, size_t extra, gfp_t gfp)
{
	struct kobjrt_realized *realized;
	struct kobjrt_object *obj;
	size_t size;
	u32 isa;
	int err;

	err = check_allocatable(cls) ?: check_extra(kobjrt_realized(cls), extra);
	if (err)
		return ERR_PTR(err);
	realized = kobjrt_realized(cls);
	this_cpu_inc(realized->counts->allocs);

	isa = realized->isa;
	size = realized->alloc_size;
	if (isa & KOBJRT_ISA_ZONED) {
		obj = kobjrt_zone_alloc(realized->zone, gfp);
	} else {
		/* Rounded as kmalloc() will, so that ksize() finds the end again. */
		if (extra) {
			size = kmalloc_bytes(realized,
					     padded(realized, realized->instance_size + extra));
			size = kmalloc_size_roundup(size);
			isa |= KOBJRT_ISA_EXTRA;
		}
		obj = kzalloc(size, gfp);
	}
	if (!obj)
		return out_of_memory(realized);

	if ((isa & KOBJRT_ISA_REVOCABLE) && kobjrt_revocable_init(obj, gfp)) {
		kobjrt_zone_uncharge(realized->zone);
		kobjrt_zone_free(realized->zone, obj);
		return out_of_memory(realized);
	}
	this_cpu_add(realized->counts->extra_bytes, size - realized->alloc_size);
	return born(obj, isa, gfp);
}

/**
 * kobjrt_class_alloc() - kobjrt_alloc(), for a class known only at run time
 * @cls: the class
 * @extra: bytes to add after the instance
 * @gfp: allocation flags
 *
 * Context: As @gfp allows.
 * Return: the object, or an error pointer: -ENOMEM, also at a zone's limit;
 * -EINVAL for an abstract class; -ENODEV for one that is not registered;
 * -EOVERFLOW or -E2BIG for too many extra bytes.
 */
struct kobjrt_object *kobjrt_class_alloc(struct kobjrt_class *cls, size_t extra, gfp_t gfp)
{
	struct kobjrt_realized *realized;
	struct kobjrt_object *obj;

	if (!cls || !(READ_ONCE(cls->flags) & KOBJRT_CLASS_ALLOCATES))
		return kobjrt_object_alloc(cls, extra, gfp);

	/* The method may be a superclass's, and sleep before there is an instance to keep @cls. */
	realized = kobjrt_realized(cls);
	atomic_inc(&realized->nr_external);
	obj = kobjrt_send(cls, kobjrt_allocate, extra, gfp);
	atomic_dec(&realized->nr_external);
	kobjrt_instance_gone(realized);
	return obj;
}
EXPORT_SYMBOL_GPL(kobjrt_class_alloc);

/* Run the initialisers, and record in the isa how many levels teardown must undo. */
static int run_initialisers(struct kobjrt_object *obj, gfp_t gfp)
{
	struct kobjrt_realized *realized = kobjrt_realized_of(obj);
	const struct kobjrt_class *cls = realized->side;
	struct kobjrt_calls __percpu *calls = realized->unit->calls;
	unsigned int level = 0;
	int err = 0;

	if (kobjrt_flagged(realized, KOBJRT_CLASS_DYING))
		return -ENODEV;
	if (!kobjrt_flagged(realized, KOBJRT_CLASS_INITS | KOBJRT_CLASS_DESTROYS))
		return 0;

	/* The leaf's unit stands for all: a superclass cannot go before it. */
	__kobjrt_count_in(calls);
	for (; level <= cls->depth; level++) {
		const struct kobjrt_class_ref *ref = kobjrt_realized_at(cls->ancestors[level])->ref;

		if (ref && ref->desc->init)
			err = kobjrt_test_fails_initialiser() ?: ref->desc->init(obj, gfp);
		if (err)
			break;
	}
	if (kobjrt_flagged(realized, KOBJRT_CLASS_DESTROYS))
		kobjrt_isa_update(obj, KOBJRT_ISA_LEVELS, level << KOBJRT_ISA_LEVELS_SHIFT);
	__kobjrt_count_out(calls);
	return err;
}

int __kobjrt_init(struct kobjrt_object *obj, gfp_t gfp)
{
	int err;

	if (IS_ERR_OR_NULL(obj))
		return PTR_ERR(obj) ?: -ENODEV;
	err = run_initialisers(obj, gfp);
	if (likely(!err))
		return 0;
	if (gfpflags_allow_blocking(gfp))
		kobjrt_release_sync(obj);
	else
		kobjrt_release(obj);
	return err;
}
EXPORT_SYMBOL_GPL(__kobjrt_init);

/**
 * kobjrt_class_new() - kobjrt_new(), for a class known only at run time
 * @cls: the class
 * @gfp: allocation flags
 *
 * Context: As @gfp and the class's initialisers allow.
 * Return: the object, or an error pointer from kobjrt_class_alloc() or an initialiser.
 */
struct kobjrt_object *kobjrt_class_new(struct kobjrt_class *cls, gfp_t gfp)
{
	struct kobjrt_object *obj = kobjrt_class_alloc(cls, 0, gfp);

	return ERR_PTR(__kobjrt_init(obj, gfp)) ?: obj;
}
EXPORT_SYMBOL_GPL(kobjrt_class_new);

u32 kobjrt_plain_size(const struct kobjrt_realized *realized)
{
	return kobjrt_flagged(realized, NOT_PLAIN) ? 0 : realized->alloc_size;
}

static noinline struct kobjrt_object *start_again(struct kobjrt_object *memory,
						  const struct kobjrt_class_ref *ref, gfp_t gfp)
{
	kfree(memory);
	return kobjrt_class_new(__kobjrt_class_named(ref), gfp);
}

static noinline struct kobjrt_object *born_and_init(struct kobjrt_object *obj, u32 isa, gfp_t gfp)
{
	return ERR_PTR(__kobjrt_init(born(obj, isa, gfp), gfp)) ?: obj;
}

/*
 * Make an object of what kobjrt_new() got from kzalloc(). The class is looked up
 * only now, since it may have changed or gone while that slept. Every call here
 * is a tail call, so that the usual case needs no frame.
 */
struct kobjrt_object *__kobjrt_adopt(struct kobjrt_object *obj, const struct kobjrt_class_ref *ref,
				     gfp_t gfp)
{
	struct kobjrt_class *cls = __kobjrt_class_named(ref);
	struct kobjrt_realized *realized = container_of(cls, struct kobjrt_realized, side[0]);
	u8 flags = cls ? READ_ONCE(cls->flags) : KOBJRT_CLASS_DYING;

	if (unlikely(flags & NOT_PLAIN))
		return start_again(obj, ref, gfp);
	this_cpu_inc(realized->counts->allocs);
	if (unlikely(!obj))
		return out_of_memory(realized);
	if ((flags & KOBJRT_CLASS_INITS) || static_branch_unlikely(&kobjrt_tracking) ||
	    trace_kobjrt_alloc_enabled())
		return born_and_init(obj, realized->isa, gfp);
	return set_header(obj, realized->isa);
}
EXPORT_SYMBOL_GPL(__kobjrt_adopt);

/**
 * kobjrt_class_construct() - kobjrt_construct(), for a class known only at run time
 * @cls: the class
 * @memory: where the object is to be, aligned for it
 * @size: the bytes there
 * @gfp: flags for the initialisers
 *
 * Context: Process context. May sleep.
 * Return: @memory, or an error pointer.
 */
struct kobjrt_object *kobjrt_class_construct(struct kobjrt_class *cls, void *memory,
					     size_t size, gfp_t gfp)
{
	struct kobjrt_object *obj = memory;
	struct kobjrt_realized *realized;
	int err = check_allocatable(cls);

	if (err)
		return ERR_PTR(err);
	realized = kobjrt_realized(cls);
	if (!memory || size < realized->instance_size ||
	    !IS_ALIGNED((unsigned long)memory, realized->instance_align))
		return ERR_PTR(kobjrt_refuse(-EINVAL, "a %s needs %u bytes aligned to %u",
					     realized->name, realized->instance_size,
					     realized->instance_align));

	atomic_inc(&realized->nr_external);
	memset(obj, 0, realized->instance_size);
	if ((realized->isa & KOBJRT_ISA_REVOCABLE) && kobjrt_revocable_init(obj, gfp)) {
		atomic_dec(&realized->nr_external);
		kobjrt_instance_gone(realized);
		return ERR_PTR(-ENOMEM);
	}
	born(obj, (realized->isa & ~KOBJRT_ISA_ZONED) | KOBJRT_ISA_EXTERNAL, gfp);
	err = run_initialisers(obj, gfp);
	if (err)
		WARN_ON(kobjrt_destruct(obj));
	return ERR_PTR(err) ?: obj;
}
EXPORT_SYMBOL_GPL(kobjrt_class_construct);
