// SPDX-License-Identifier: GPL-2.0
/*
 * Zones. The default one is kmalloc(), and a named one a slab cache. Counts are
 * kept for each class on each possible CPU, online or not, and summed on demand.
 */
#include <linux/nodemask.h>
#include "internal.h"

#define MAX_RESERVE 65536

struct kobjrt_zone_def kobjrt_zone_kobjrt_default = { .name = "default" };
EXPORT_SYMBOL_GPL(kobjrt_zone_kobjrt_default);

struct kobjrt_zone kobjrt_default_zone = {
	.of_all = LIST_HEAD_INIT(kobjrt_zones),
	.def.name = "default",
	.nr_users = 1,
	.nr_refs = 1,
};

struct list_head kobjrt_zones = LIST_HEAD_INIT(kobjrt_default_zone.of_all);

static int node_of(const struct kobjrt_zone *zone)
{
	return zone->def.node - 1;
}

static int check_def(const struct kobjrt_zone_def *def)
{
	int err = kobjrt_check_name("zone", def->name);

	if (err)
		return err;
	if (def->align && (!is_power_of_2(def->align) || def->align > PAGE_SIZE))
		return kobjrt_refuse(-EINVAL,
				     "zone %s: alignment %u is not a power of two within a page",
				     def->name, def->align);
	if (def->reserve > min_not_zero(def->limit, (unsigned int)MAX_RESERVE))
		return kobjrt_refuse(-EINVAL, "zone %s: a reserve of %u is past its limit, or %d",
				     def->name, def->reserve, MAX_RESERVE);
	if (def->room > KMALLOC_MAX_SIZE / 4)
		return kobjrt_refuse(-E2BIG, "zone %s: room for %u bytes is too much", def->name,
				     def->room);
	if (def->node < 0 || def->node > MAX_NUMNODES || (def->node && !node_online(def->node - 1)))
		return kobjrt_refuse(-EINVAL, "zone %s: node %d is not online", def->name,
				     def->node - 1);
	return 0;
}

static struct kobjrt_zone *zone_of_def(struct kobjrt_zone_def *def)
{
	struct kobjrt_zone *zone;
	size_t name_size;
	int err;

	if (def == &kobjrt_zone_kobjrt_default)
		return &kobjrt_default_zone;
	if (def->zone)
		return def->zone;
	err = check_def(def);
	if (err)
		return ERR_PTR(err);

	name_size = strlen(def->name) + 1;
	zone = kzalloc(sizeof(*zone) + name_size, GFP_KERNEL);
	if (!zone)
		return ERR_PTR(kobjrt_refuse(-ENOMEM, "no memory for zone %s", def->name));
	zone->def = *def;
	zone->def.name = memcpy(zone->name, def->name, name_size);
	zone->source = def;
	def->zone = zone;
	list_add_tail(&zone->of_all, &kobjrt_zones);
	return zone;
}

/* Until the zone is opened, it grows to fit each class that joins. */
int kobjrt_zone_join(struct kobjrt_realized *realized, struct kobjrt_zone_def *def)
{
	struct kobjrt_realized *parent = kobjrt_parent(realized);
	struct kobjrt_zone *zone = realized->zone;

	if (!zone) {
		zone = def ? zone_of_def(def) : parent ? parent->zone : &kobjrt_default_zone;
		if (IS_ERR(zone))
			return PTR_ERR(zone);
		zone->nr_users++;
		zone->nr_refs++;
		realized->zone = zone;
	}
	if (zone == &kobjrt_default_zone)
		return 0;

	if (!zone->slab) {
		zone->size = max(zone->size, realized->alloc_size + zone->def.room);
		zone->def.align = max(zone->def.align, realized->instance_align);
	} else if (realized->alloc_size > zone->size ||
		   realized->instance_align > zone->def.align) {
		return kobjrt_refuse(-E2BIG,
				     "class %s does not fit the %u bytes of zone %s: give it a zone, or that one room",
				     realized->name, zone->size, zone->def.name);
	}
	realized->isa |= KOBJRT_ISA_ZONED;
	kobjrt_flag(realized, 0, KOBJRT_CLASS_SPECIAL);
	return 0;
}

static void *slab_alloc(gfp_t gfp, void *data)
{
	struct kobjrt_zone *zone = data;

	return kmem_cache_alloc_node(zone->slab, gfp, node_of(zone));
}

static void slab_free(void *memory, void *data)
{
	struct kobjrt_zone *zone = data;

	kmem_cache_free(zone->slab, memory);
}

int kobjrt_zone_open(struct kobjrt_zone *zone)
{
	/* A zone with leaked objects outlives its module, and slab names must differ. */
	static unsigned int serial;
	char name[KOBJRT_MAX_NAME + 20];

	if (zone == &kobjrt_default_zone || zone->slab)
		return 0;
	zone->def.align = max_t(unsigned int, zone->def.align, sizeof(void *));
	zone->size = ALIGN(zone->size, zone->def.align);
	snprintf(name, sizeof(name), "kobjrt-%s-%u", zone->def.name, serial++);
	zone->slab = kmem_cache_create(name, zone->size, zone->def.align, 0, NULL);
	if (zone->slab && zone->def.reserve)
		zone->reserve = mempool_create_node(zone->def.reserve, slab_alloc, slab_free, zone,
						    GFP_KERNEL, node_of(zone));
	if (!zone->slab || (zone->def.reserve && !zone->reserve))
		return kobjrt_refuse(-ENOMEM, "no memory for zone %s", zone->def.name);
	return 0;
}

void kobjrt_zone_leave(struct kobjrt_zone *zone)
{
	if (!--zone->nr_users)
		zone->source->zone = NULL;
}

void kobjrt_zone_put(struct kobjrt_realized *realized)
{
	struct kobjrt_zone *zone = realized->zone;

	zone->reaped_total += kobjrt_counts_sum(realized).allocs;
	if (--zone->nr_refs)
		return;
	list_del(&zone->of_all);
	mempool_destroy(zone->reserve);
	if (!READ_ONCE(zone->has_leaked))
		kmem_cache_destroy(zone->slab);
	kfree(zone);
}

/* An allocation that can sleep leaves the reserve to those that cannot. */
void *kobjrt_zone_alloc(struct kobjrt_zone *zone, gfp_t gfp)
{
	void *memory;

	if (zone->def.limit && !atomic_add_unless(&zone->nr_charged, 1, zone->def.limit))
		return NULL;
	gfp &= ~__GFP_ZERO;
	if (zone->reserve && !gfpflags_allow_blocking(gfp))
		memory = mempool_alloc(zone->reserve, gfp);
	else
		memory = slab_alloc(gfp, zone);
	if (memory)
		return memset(memory, 0, zone->size);
	kobjrt_zone_uncharge(zone);
	return NULL;
}

void kobjrt_zone_uncharge(struct kobjrt_zone *zone)
{
	if (zone->def.limit)
		atomic_dec(&zone->nr_charged);
}

void kobjrt_zone_free(struct kobjrt_zone *zone, void *memory)
{
	if (zone->reserve)
		mempool_free(memory, zone->reserve);
	else if (zone->slab)
		slab_free(memory, zone);
	else
		kfree(memory);
}

struct kobjrt_counts kobjrt_counts_sum(const struct kobjrt_realized *realized)
{
	struct kobjrt_counts sum = {};
	int cpu;

	for_each_possible_cpu(cpu)
		sum.frees += READ_ONCE(per_cpu_ptr(realized->counts, cpu)->frees);
	/* Frees first, so that an object that comes and goes meanwhile is never minus one. */
	smp_rmb();
	for_each_possible_cpu(cpu) {
		sum.allocs += READ_ONCE(per_cpu_ptr(realized->counts, cpu)->allocs);
		sum.extra_bytes += READ_ONCE(per_cpu_ptr(realized->counts, cpu)->extra_bytes);
	}
	return sum;
}

/**
 * kobjrt_instance_count() - the live instances of exactly one class
 * @cls: the class
 *
 * An instance whose teardown is deferred counts until kobjrt_flush().
 *
 * Context: Any context.
 */
unsigned long kobjrt_instance_count(const struct kobjrt_class *cls)
{
	const struct kobjrt_realized *realized = kobjrt_realized(cls);
	struct kobjrt_counts sum = kobjrt_counts_sum(realized);

	return sum.allocs - sum.frees + atomic_read(&realized->nr_external);
}
EXPORT_SYMBOL_GPL(kobjrt_instance_count);

/* Fill in every zone's stats, in one walk of the classes. */
void kobjrt_zones_count(void)
{
	struct kobjrt_realized *realized;
	struct kobjrt_zone *zone;

	lockdep_assert_held(&kobjrt_mutex);
	list_for_each_entry(zone, &kobjrt_zones, of_all)
		zone->stats = (struct kobjrt_zone_stats){
			.size = zone->size,
			.total = zone->reaped_total,
			.failures = atomic_long_read(&zone->failures),
		};
	kobjrt_for_each_in_tree(realized, kobjrt_root) {
		struct kobjrt_counts sum = kobjrt_counts_sum(realized);
		unsigned long live = sum.allocs - sum.frees;

		zone = realized->zone;
		if (!zone)
			continue;
		zone->stats.live += live;
		zone->stats.total += sum.allocs;
		zone->stats.bytes += live * (zone->size ?: realized->alloc_size) + sum.extra_bytes;
		cond_resched();
	}
}

/**
 * kobjrt_zone_stats() - the figures of the zone that a class allocates from
 * @cls: a registered class
 *
 * Context: Process context. May sleep.
 */
struct kobjrt_zone_stats kobjrt_zone_stats(const struct kobjrt_class *cls)
{
	guard(kobjrt)();
	kobjrt_zones_count();
	return kobjrt_realized(cls)->zone->stats;
}
EXPORT_SYMBOL_GPL(kobjrt_zone_stats);
