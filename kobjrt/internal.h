/* SPDX-License-Identifier: GPL-2.0 */
/* What the runtime's files share. docs/architecture.md is the map. */
#ifndef _KOBJRT_INTERNAL_H
#define _KOBJRT_INTERNAL_H

#include <linux/jump_label.h>
#include <linux/mempool.h>
#include <linux/mutex.h>
#include <linux/printk.h>
#include <linux/slab.h>
#include <kobjrt/kobjrt.h>

/* The rest of an isa */
#define KOBJRT_ISA_LEVELS_SHIFT	18
#define KOBJRT_ISA_LEVELS	(0x3fU << KOBJRT_ISA_LEVELS_SHIFT)	/* initialised, so far */
#define KOBJRT_ISA_WEAK		0x01000000U	/* found under RCU: free after a grace period */
#define KOBJRT_ISA_SIDE		0x02000000U	/* has a struct kobjrt_side */
#define KOBJRT_ISA_EXTERNAL	0x04000000U	/* in its creator's memory */
#define KOBJRT_ISA_TRACKED	0x08000000U
#define KOBJRT_ISA_EXTRA	0x10000000U	/* larger than its class's alloc_size */
#define KOBJRT_ISA_ZONED	0x20000000U
#define KOBJRT_ISA_IVARS	0x40000000U	/* has strong or weak ones */
#define KOBJRT_ISA_CANCELLED	0x80000000U	/* kobjrt_cancel has been sent */

/* kobjrt_class::flags; but for the first, only the instance side's are kept up. */
#define KOBJRT_CLASS_UNREADY	0x01	/* not registered, a metaclass, or hidden */
#define KOBJRT_CLASS_ABSTRACT	0x02
#define KOBJRT_CLASS_DYING	0x04	/* only teardown reaches its methods */
#define KOBJRT_CLASS_GONE	0x08	/* nothing does */
#define KOBJRT_CLASS_ALLOCATES	0x10	/* overrides kobjrt_allocate */
#define KOBJRT_CLASS_SPECIAL	0x20	/* zoned or revocable */
#define KOBJRT_CLASS_INITS	0x40	/* it or an ancestor has an initialiser */
#define KOBJRT_CLASS_DESTROYS	0x80	/* or a destructor */

/* Something that a unit has left on another's object, and takes back when it goes */
struct kobjrt_loan {
	struct list_head of_unit;
	void (*recall)(struct kobjrt_loan *loan);
};

/* Code that is removed as one: a bundle, or what a module has set up at run time */
struct kobjrt_unit {
	struct list_head of_all;
	struct list_head of_removal;
	const struct list_head *removal;	/* set once it is leaving: those it leaves with */
	struct module *module;		/* NULL once it has been unloaded */
	struct kobjrt_bundle *bundle;
	struct kobjrt_calls __percpu *calls;
	struct list_head classes;
	struct list_head categories;
	struct list_head aliases;
	struct list_head overrides;	/* loans recalled before its methods drain */
	struct list_head holdings;	/* and after */
	unsigned int nr_items;		/* of the bundle, taken in so far */
	unsigned int nr_refs;
	bool ready;			/* other modules may pin its classes */
	bool has_added;			/* its methods may be in any class's added[] */
	bool closed;			/* no more of its destructors may begin */
	bool removed;
	char name[];
};

/* A method under the selector that it was exchanged with */
struct kobjrt_alias {
	struct kobjrt_method method;
	struct list_head of_unit;	/* of its code */
	struct kobjrt_unit *maker;	/* which is all that keeps its selector there */
};

struct kobjrt_counts {
	unsigned long allocs;
	unsigned long frees;
	long extra_bytes;
};

/* The writable half of a class. It outlives its module while instances do. */
struct kobjrt_realized {
	struct kobjrt_class side[2];	/* the class and its metaclass */
	struct kobjrt_counts __percpu *counts;
	u32 isa;			/* of a new instance */
	u32 alloc_size;
	u32 instance_size;
	u32 instance_align;
	atomic_t nr_external;		/* constructed, or about to be allocated */
	u32 nr_pins;
	u32 nr_ivars;
	struct kobjrt_ivar *ivars;
	const char *name;
	struct kobjrt_class_ref *ref;	/* NULL if made at run time, or gone */
	struct kobjrt_unit *unit;
	struct kobjrt_zone *zone;
	struct kobjrt_class *hidden;
	struct dentry *file;
	struct hlist_node by_name;
	struct list_head of_unit;	/* then of the reaper */
	struct list_head children;
	struct list_head sibling;
	struct list_head categories;	/* oldest first */
};

struct kobjrt_hidden {
	struct kobjrt_class cls;
	char name[];
};

struct kobjrt_zone {
	struct list_head of_all;
	struct kobjrt_zone_def def;	/* a copy, with a copy of the name */
	struct kobjrt_zone_def *source;
	struct kmem_cache *slab;
	mempool_t *reserve;
	unsigned int size;
	unsigned int nr_users;		/* classes that are not gone */
	unsigned int nr_refs;		/* classes that are not reaped */
	bool has_leaked;
	atomic_t nr_charged;		/* against the limit */
	atomic_long_t failures;
	unsigned long reaped_total;
	struct kobjrt_zone_stats stats;	/* as of kobjrt_zones_count() */
	char name[];
};

static inline struct kobjrt_realized *kobjrt_realized_at(u32 index)
{
	return container_of(kobjrt_classes[index & KOBJRT_ISA_NUMBER],
			    struct kobjrt_realized, side[0]);
}

static inline struct kobjrt_realized *kobjrt_realized(const struct kobjrt_class *cls)
{
	return kobjrt_realized_at(cls->index);
}

static inline struct kobjrt_realized *kobjrt_realized_of(const struct kobjrt_object *obj)
{
	return kobjrt_realized_at(READ_ONCE(obj->isa));
}

static inline struct kobjrt_realized *kobjrt_parent(const struct kobjrt_realized *realized)
{
	return realized->side[0].superclass ? kobjrt_realized(realized->side[0].superclass) : NULL;
}

static inline bool kobjrt_flagged(const struct kobjrt_realized *realized, u8 flags)
{
	return READ_ONCE(realized->side[0].flags) & flags;
}

static inline void kobjrt_flag(struct kobjrt_realized *realized, u8 clear, u8 set)
{
	WRITE_ONCE(realized->side[0].flags, (realized->side[0].flags & ~clear) | set);
}

static inline bool kobjrt_is_instance(const struct kobjrt_object *obj)
{
	return !IS_ERR_OR_NULL(obj) && !__kobjrt_is_class(READ_ONCE(obj->isa));
}

static inline struct kobjrt_revocable *kobjrt_revocable(struct kobjrt_object *obj)
{
	return container_of(obj, struct kobjrt_revocable, super);
}

static inline const char *kobjrt_name_of(const struct kobjrt_object *obj)
{
	return kobjrt_realized_of(obj)->name;
}

static inline const char *kobjrt_module_name(const struct kobjrt_realized *realized)
{
	return realized->unit->name;
}

/* Log the cause of a refusal, and give its errno. */
#define kobjrt_refuse(err, fmt, ...) \
	({ pr_err("kobjrt: " fmt "\n", ##__VA_ARGS__); err; })
#define kobjrt_refuse_ratelimited(err, fmt, ...) \
	({ pr_err_ratelimited("kobjrt: " fmt "\n", ##__VA_ARGS__); err; })

/* Walk a NULL-terminated list that may itself be NULL. */
#define kobjrt_for_each(item, list) \
	for (typeof((list) + 0) __at = (list); __at && ((item) = *__at); __at++)

/* The instance side has two lists, the first and the third; the class side has one. */
#define kobjrt_for_each_member(method, members, meta)				\
	for (int __list = (meta); __list < KOBJRT_NR_LISTS; __list += 2)	\
		kobjrt_for_each(method, (members)->methods[__list])

/* Parents before children, without recursion */
#define kobjrt_for_each_in_tree(realized, top) \
	for ((realized) = (top); (realized); (realized) = kobjrt_tree_next(realized, top))

/*
 * reap.c: the lock guards every class, selector, method, zone, unit and side
 * table. No method, initialiser, destructor or observer is called under it.
 */
extern struct mutex kobjrt_mutex;
extern struct workqueue_struct *kobjrt_wq;
#define kobjrt_protected(p) rcu_dereference_protected(p, lockdep_is_held(&kobjrt_mutex))
void kobjrt_lock(void);
void kobjrt_unlock(void);
DEFINE_LOCK_GUARD_0(kobjrt, kobjrt_lock(), kobjrt_unlock())
void kobjrt_retire_cache(struct kobjrt_cache *cache);
void kobjrt_retire_class(struct kobjrt_realized *realized);
bool kobjrt_reaper_behind(void);
size_t kobjrt_reaper_backlog(void);
void kobjrt_reaper_kick(void);
void kobjrt_reaper_flush(void);
void kobjrt_reaper_exit(void);
void kobjrt_calls_drain(struct kobjrt_calls __percpu *calls, const char *name);

/* cache.c */
extern struct kobjrt_cache *const kobjrt_empty_cache;
int kobjrt_caches_draft(struct kobjrt_class *top, gfp_t gfp);
void kobjrt_caches_commit(struct kobjrt_class *top);
void kobjrt_caches_discard(struct kobjrt_class *top);
int kobjrt_caches_update(struct kobjrt_class *top, gfp_t gfp);
int kobjrt_hidden_cache_update(struct kobjrt_realized *realized);
void kobjrt_caches_publish(struct kobjrt_realized *realized);
void kobjrt_caches_drop(struct kobjrt_realized *realized);
void kobjrt_divert_sends(bool on);
unsigned int kobjrt_cache_longest_probe(const struct kobjrt_cache *cache);

static inline unsigned int kobjrt_cache_buckets(const struct kobjrt_cache *cache)
{
	return cache->mask / sizeof(struct kobjrt_bucket) + 1;
}

static inline size_t kobjrt_cache_size(const struct kobjrt_cache *cache)
{
	return kobjrt_cache_buckets(cache) * sizeof(struct kobjrt_bucket);
}

static inline struct kobjrt_selector *kobjrt_bucket_selector(const struct kobjrt_bucket *bucket)
{
	return (struct kobjrt_selector *)(bucket->key & ~KOBJRT_KEY_PICKY);
}

#define kobjrt_for_each_bucket(bucket, cache)						\
	for ((bucket) = (cache)->buckets + 1;						\
	     (bucket) < (cache)->buckets + kobjrt_cache_buckets(cache); (bucket)++)	\
		if ((bucket)->key)

/* selector.c */
#define KOBJRT_NR_IDS (2 * KOBJRT_MAX_SELECTORS)
int kobjrt_check_name(const char *kind, const char *name);
u32 kobjrt_name_hash(const char *name);
int kobjrt_selector_use(struct kobjrt_selector *sel);
void kobjrt_selector_unuse(struct kobjrt_selector *sel);
int kobjrt_selectors_use(struct kobjrt_selector *const *list);
void kobjrt_selectors_unuse(struct kobjrt_selector *const *list);
void kobjrt_selectors_walk(void (*fn)(struct kobjrt_selector *sel, void *data), void *data);
unsigned int kobjrt_selector_count(void);

/* method.c */
int kobjrt_method_use(struct kobjrt_method *method, struct kobjrt_unit *unit);
void kobjrt_method_unuse(struct kobjrt_method *method);
int kobjrt_imp_use(struct kobjrt_method *method, struct kobjrt_class *cls);
int kobjrt_members_use(const struct kobjrt_members *members, const char *name,
		       struct kobjrt_realized *realized, struct kobjrt_unit *unit,
		       struct kobjrt_category *category);
void kobjrt_members_unuse(const struct kobjrt_members *members);
struct kobjrt_method *kobjrt_find_method(struct kobjrt_class **cls,
					 const struct kobjrt_category *below,
					 const struct kobjrt_selector *sel);
void kobjrt_methods_recall(void);

/* class.c */
extern struct kobjrt_realized kobjrt_no_class;
extern struct kobjrt_realized *kobjrt_root;
int kobjrt_classes_init(void);
void kobjrt_classes_exit(void);
const struct kobjrt_class_desc *kobjrt_desc(const struct kobjrt_realized *realized);
struct kobjrt_realized *kobjrt_tree_next(struct kobjrt_realized *at, struct kobjrt_realized *top);
struct kobjrt_realized *kobjrt_class_find(const char *name);
struct kobjrt_realized *kobjrt_class_of_ref(const struct kobjrt_class_ref *ref);
struct kobjrt_realized *kobjrt_class_begin(struct kobjrt_realized *parent, const char *name,
					   struct kobjrt_unit *unit);
int kobjrt_class_finish(struct kobjrt_realized *realized);
int kobjrt_class_realize(struct kobjrt_class_ref *ref, struct kobjrt_unit *unit);
void kobjrt_class_kill(struct kobjrt_realized *top);
void kobjrt_class_bury(struct kobjrt_realized *realized);
void kobjrt_class_free(struct kobjrt_realized *realized);
int kobjrt_class_pin(struct kobjrt_realized *realized, struct module *user);
void kobjrt_class_unpin(struct kobjrt_realized *realized, struct module *user);
int kobjrt_check_layout(const char *name, struct kobjrt_realized *base, u32 version, u32 size);
unsigned int kobjrt_class_count(void);
void kobjrt_class_make_room(void);

/* ivar.c */
int kobjrt_ivar_add(struct kobjrt_realized *realized, const struct kobjrt_ivar *ivar);
void kobjrt_ivars_free(struct kobjrt_realized *realized);
void kobjrt_ivars_teardown(struct kobjrt_object *obj, bool strong_too);

/* unit.c and bundle.c */
struct kobjrt_unit *kobjrt_unit_new(struct module *module, struct kobjrt_bundle *bundle);
struct kobjrt_unit *kobjrt_module_unit(struct module *module);
void kobjrt_unit_put(struct kobjrt_unit *unit);
void kobjrt_unit_leave(struct kobjrt_unit *unit, struct list_head *removal);
void kobjrt_units_remove(struct list_head *removal, bool published);
int kobjrt_units_init(void);
void kobjrt_units_exit(void);
void kobjrt_bundle_unuse(struct kobjrt_unit *unit);

/* category.c */
int kobjrt_category_prepare(struct kobjrt_category *category, struct kobjrt_unit *unit);
int kobjrt_categories_attach(struct kobjrt_unit *unit);
void kobjrt_categories_hide(struct kobjrt_unit *unit);
void kobjrt_categories_release(struct kobjrt_unit *unit);
void kobjrt_categories_link(struct kobjrt_class *cls);

/* protocol.c */
int kobjrt_protocol_use(struct kobjrt_protocol *protocol);
void kobjrt_protocol_unuse(struct kobjrt_protocol *protocol);
int kobjrt_protocols_use(struct kobjrt_protocol *const *list);
void kobjrt_protocols_unuse(struct kobjrt_protocol *const *list);
int kobjrt_protocols_check(struct kobjrt_realized *top);

static inline struct kobjrt_protocol *kobjrt_protocol_of(struct kobjrt_selector *marker)
{
	return container_of(marker, struct kobjrt_protocol, marker);
}

/* property.c */
const struct kobjrt_property *kobjrt_property_find(struct kobjrt_realized *realized,
						   const char *name, struct kobjrt_unit **unit);

/* introspect.c */
int kobjrt_ivars_walk(struct kobjrt_class *cls,
		      int (*fn)(const struct kobjrt_ivar *ivar, void *data), void *data);
int kobjrt_properties_walk(struct kobjrt_class *cls,
			   int (*fn)(const struct kobjrt_property *property, void *data),
			   void *data);

/* bind.c */
void kobjrt_bind_later(struct kobjrt_selector *sel);
void kobjrt_bind_reconsider(void);
void kobjrt_bind_flush(void);
unsigned long kobjrt_bind_batches(void);

/* zone.c */
extern struct kobjrt_zone kobjrt_default_zone;
extern struct list_head kobjrt_zones;
int kobjrt_zone_join(struct kobjrt_realized *realized, struct kobjrt_zone_def *def);
int kobjrt_zone_open(struct kobjrt_zone *zone);
void kobjrt_zone_leave(struct kobjrt_zone *zone);
void kobjrt_zone_put(struct kobjrt_realized *realized);
void *kobjrt_zone_alloc(struct kobjrt_zone *zone, gfp_t gfp);
void kobjrt_zone_uncharge(struct kobjrt_zone *zone);
void kobjrt_zone_free(struct kobjrt_zone *zone, void *memory);
struct kobjrt_counts kobjrt_counts_sum(const struct kobjrt_realized *realized);
void kobjrt_zones_count(void);

/* object.c */
u32 kobjrt_isa_update(struct kobjrt_object *obj, u32 clear, u32 set);
void kobjrt_class_set_sizes(struct kobjrt_realized *realized);
u32 kobjrt_plain_size(const struct kobjrt_realized *realized);
struct kobjrt_object *kobjrt_object_alloc(struct kobjrt_class *cls, size_t extra, gfp_t gfp);
size_t kobjrt_object_bytes(struct kobjrt_object *obj);

/* After an instance stops counting: its class may have been waiting for that. */
static inline void kobjrt_instance_gone(struct kobjrt_realized *realized)
{
	barrier();
	if (unlikely(kobjrt_flagged(realized, KOBJRT_CLASS_DYING)))
		kobjrt_reaper_kick();
}

/* teardown.c */
void kobjrt_teardown_exit(void);

/* weak.c */
void kobjrt_weak_clear(struct kobjrt_object *obj);

/* revoke.c */
extern struct workqueue_struct *kobjrt_revoke_wq;
int kobjrt_revocable_init(struct kobjrt_object *obj, gfp_t gfp);
void kobjrt_revoke_begin(struct kobjrt_revocable *obj);
void kobjrt_revoke_finish(struct kobjrt_revocable *obj);
void kobjrt_revocable_teardown(struct kobjrt_object *obj);
struct kobjrt_pass *kobjrt_pass_new(struct kobjrt_revocable *obj);

/* Not interrupt_context_level(), to which a softirq on PREEMPT_RT is the task that it borrows */
static inline unsigned long kobjrt_this_context(void)
{
	return (unsigned long)current | (in_nmi() ? 3 : in_hardirq() ? 2 : !!in_serving_softirq());
}

static inline void kobjrt_pass_take(struct kobjrt_pass *pass)
{
	WRITE_ONCE(pass->context, kobjrt_this_context());
}

static inline void kobjrt_pass_drop(struct kobjrt_pass *pass)
{
	WRITE_ONCE(pass->context, 0);
}

/* deliver.c */
int kobjrt_dispatch(struct kobjrt_invocation *invocation, struct kobjrt_object *obj);
void kobjrt_deliver(struct kobjrt_invocation *invocation, struct kobjrt_object *obj);

/* forward.c */
int kobjrt_forward_miss(struct kobjrt_invocation *invocation, struct kobjrt_object *obj);
int kobjrt_format_slots(const struct kobjrt_invocation *invocation, unsigned int first,
			unsigned int end, char *text, size_t size);

/* perform.c */
int kobjrt_perform_level(struct kobjrt_object *obj, struct kobjrt_selector *sel,
			 unsigned int depth,
			 int (*veto)(struct kobjrt_object *obj, const struct kobjrt_selector *sel));
void kobjrt_performs_recall(struct module *module, bool wait);

/* side.c, associated.c, observe.c and override.c */
void kobjrt_side_teardown(struct kobjrt_object *obj);
int kobjrt_sides_init(void);
void kobjrt_sides_exit(void);
int kobjrt_dispatch_observed(struct kobjrt_invocation *invocation, struct kobjrt_object *obj);
struct kobjrt_method *kobjrt_override_find(struct kobjrt_object *obj,
					   const struct kobjrt_selector *sel);

/* root.c */
int kobjrt_root_init(void);
extern const struct kobjrt_method *const kobjrt_root_allocate;

/* debug.c */
bool kobjrt_zombie_keep(struct kobjrt_object *obj, struct kobjrt_zone *zone);
void kobjrt_zombies_flush(void);

/* track.c */
DECLARE_STATIC_KEY_FALSE(kobjrt_tracking);
void kobjrt_track(struct kobjrt_object *obj, gfp_t gfp);
void kobjrt_untrack(struct kobjrt_object *obj);
void kobjrt_track_report(struct kobjrt_realized *realized);
void kobjrt_track_exit(void);

/* inject.c */
#ifdef CONFIG_FAULT_INJECTION
bool kobjrt_should_fail(struct kobjrt_object *obj, const char *step);
bool kobjrt_percpu_fails(void);
void kobjrt_inject_init(void);
void kobjrt_inject_exit(void);
#else
static inline bool kobjrt_should_fail(struct kobjrt_object *obj, const char *step)
{
	return false;
}

static inline bool kobjrt_percpu_fails(void)
{
	return false;
}

static inline void kobjrt_inject_init(void) { }
static inline void kobjrt_inject_exit(void) { }
#endif

#define kobjrt_alloc_percpu(type, gfp) (kobjrt_percpu_fails() ? NULL : alloc_percpu_gfp(type, gfp))

/* test-hooks.c */
struct kobjrt_census {
	unsigned long classes;
	unsigned long selectors;
	unsigned long zones;
	unsigned long objects;
	unsigned long retired_bytes;
	unsigned long bind_batches;
};

#if IS_ENABLED(CONFIG_KUNIT)
struct kobjrt_census kobjrt_test_census(bool settle);
void kobjrt_test_arm(struct task_struct *task, unsigned int nth, int err);
int kobjrt_test_fails_initialiser(void);
#else
static inline int kobjrt_test_fails_initialiser(void)
{
	return 0;
}
#endif

/* debugfs/ */
#ifdef CONFIG_DEBUG_FS
void kobjrt_debugfs_init(void);
void kobjrt_debugfs_exit(void);
void kobjrt_debugfs_add(struct kobjrt_realized *realized);
void kobjrt_debugfs_remove(struct kobjrt_realized *realized);
#else
static inline void kobjrt_debugfs_init(void) { }
static inline void kobjrt_debugfs_exit(void) { }
static inline void kobjrt_debugfs_add(struct kobjrt_realized *realized) { }
static inline void kobjrt_debugfs_remove(struct kobjrt_realized *realized) { }
#endif

/* torture.c: safeguards that a torture build can turn off, to show that it notices */
enum kobjrt_breakage {
	KOBJRT_UNBROKEN,
	KOBJRT_SKIP_CACHE_GRACE,
	KOBJRT_PLAIN_RCU,
	KOBJRT_SKIP_DRAIN,
	KOBJRT_SKIP_REVOKE_WAIT,
	KOBJRT_FREE_WEAK_EARLY,
};

#ifdef KOBJRT_TORTURE
extern int kobjrt_breakage;
#define kobjrt_broken(how) (kobjrt_breakage == (how))
void kobjrt_torture_poison(struct kobjrt_cache *cache);
#else
#define kobjrt_broken(how) false
static inline void kobjrt_torture_poison(struct kobjrt_cache *cache) { }
#endif

#endif
