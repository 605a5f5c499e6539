// SPDX-License-Identifier: GPL-2.0
/*
 * The end of an object. A release cannot tell what locks its caller holds, so
 * whatever may sleep is queued for a worker; irq_work makes that safe from NMI.
 */
#include <linux/irq_work.h>
#include <linux/kmemleak.h>
#include "trace.h"

#define MAY_SLEEP (KOBJRT_ISA_LEVELS | KOBJRT_ISA_SIDE | KOBJRT_ISA_IVARS | KOBJRT_ISA_REVOCABLE)

static void tear_down_queue(struct work_struct *work);
static DECLARE_WORK(teardown_work, tear_down_queue);
static struct kobjrt_object *queue;
/* What the worker's own teardowns release, so that one flush sees a whole graph out */
static struct kobjrt_object *cascade;

static void queue_teardown(struct irq_work *work)
{
	queue_work(kobjrt_wq, &teardown_work);
}

static DEFINE_IRQ_WORK(teardown_kick, queue_teardown);

/* Freeing takes a spinlock_t, and lockdep can hold any kernel to PREEMPT_RT's rules for that. */
static bool can_free_here(void)
{
	if (IS_ENABLED(CONFIG_PREEMPT_RT) || IS_ENABLED(CONFIG_PROVE_RAW_LOCK_NESTING))
		return preemptible();
	return !in_nmi();
}

static void uncount(struct kobjrt_realized *realized)
{
	this_cpu_inc(realized->counts->frees);
	kobjrt_instance_gone(realized);
}

/* @keep is for an orphan whose destructor never ran: a timer may still point into it. */
static void free_memory(struct kobjrt_object *obj, bool keep)
{
	u32 isa = READ_ONCE(obj->isa);
	struct kobjrt_realized *realized = kobjrt_realized_at(isa);
	struct kobjrt_zone *zone = realized->zone;

	if (isa & KOBJRT_ISA_EXTRA)
		this_cpu_sub(realized->counts->extra_bytes, ksize(obj) - realized->alloc_size);
	kobjrt_zone_uncharge(zone);
	if (keep) {
		WRITE_ONCE(obj->isa, KOBJRT_VIEW_REVOKED);
		WRITE_ONCE(zone->has_leaked, true);
		kmemleak_not_leak(obj);
	} else if (!kobjrt_zombie_keep(obj, zone)) {
		kobjrt_zone_free(zone, obj);
	}
	uncount(realized);
}

static void free_after_readers(struct rcu_head *rcu)
{
	free_memory(&container_of(rcu, struct kobjrt_corpse, rcu)->header, false);
}

/* The caller is counted into the class's unit. Returns false if its code has gone. */
static bool run_destructors(struct kobjrt_object *obj)
{
	unsigned int levels = (READ_ONCE(obj->isa) & KOBJRT_ISA_LEVELS) >> KOBJRT_ISA_LEVELS_SHIFT;
	struct kobjrt_realized *realized = kobjrt_realized_of(obj);
	bool present;

	/* The removal waits for us, or we see its flag: pairs with stop_destructors(). */
	smp_mb();
	present = !READ_ONCE(realized->unit->closed) &&
		  !kobjrt_flagged(realized, KOBJRT_CLASS_GONE);
	while (present && levels--) {
		struct kobjrt_realized *level =
			kobjrt_realized_at(realized->side[0].ancestors[levels]);

		if (kobjrt_desc(level)->destroy)
			kobjrt_desc(level)->destroy(obj);
	}
	return present;
}

/* All but the freeing. Returns false if the memory must be kept. */
static bool dismantle(struct kobjrt_object *obj)
{
	u32 isa = READ_ONCE(obj->isa);
	bool destroyed = true;

	/* A method may have dropped the last reference to its own receiver. */
	if (isa & KOBJRT_ISA_REVOCABLE)
		kobjrt_calls_drain(kobjrt_revocable(obj)->calls, kobjrt_name_of(obj));
	if (isa & KOBJRT_ISA_LEVELS)
		destroyed = run_destructors(obj);
	if (isa & KOBJRT_ISA_IVARS)
		kobjrt_ivars_teardown(obj, destroyed);

	isa = READ_ONCE(obj->isa);
	if (isa & KOBJRT_ISA_SIDE)
		kobjrt_side_teardown(obj);
	if (isa & KOBJRT_ISA_WEAK)
		kobjrt_weak_clear(obj);
	if (isa & KOBJRT_ISA_REVOCABLE)
		kobjrt_revocable_teardown(obj);
	if (isa & KOBJRT_ISA_TRACKED)
		kobjrt_untrack(obj);
	trace_kobjrt_free(obj);
	return destroyed;
}

/* Counted as a method is, to the end, so that a removal never takes it for a leak. */
static void tear_down(struct kobjrt_object *obj)
{
	struct kobjrt_calls __percpu *calls = kobjrt_realized_of(obj)->unit->calls;

	__kobjrt_count_in(calls);
	if (!dismantle(obj))
		free_memory(obj, true);
	else if (!(READ_ONCE(obj->isa) & KOBJRT_ISA_WEAK))
		free_memory(obj, false);
	else if (kobjrt_broken(KOBJRT_FREE_WEAK_EARLY))
		kfree(obj);
	else
		call_rcu(&container_of(obj, struct kobjrt_corpse, header)->rcu, free_after_readers);
	__kobjrt_count_out(calls);
}

/*
 * The link is an object's last word, and its address says nothing of where the
 * object begins. So it holds the next object, where an llist would hold the next link.
 */
static struct kobjrt_object **link_of(struct kobjrt_object *obj)
{
	return (void *)obj + kobjrt_object_bytes(obj) - sizeof(obj);
}

static void defer(struct kobjrt_object *obj)
{
	struct kobjrt_object **link = link_of(obj), *first;

	if (in_task() && current_work() == &teardown_work) {
		*link = cascade;
		cascade = obj;
		return;
	}
	first = READ_ONCE(queue);
	do {
		*link = first;
	} while (!try_cmpxchg(&queue, &first, obj));
	if (!first)
		irq_work_queue(&teardown_kick);
}

static void tear_down_queue(struct work_struct *work)
{
	struct kobjrt_object *obj, *newest = xchg(&queue, NULL);

	/* Reverse it, to go in the order of release. */
	while ((obj = newest)) {
		newest = *link_of(obj);
		*link_of(obj) = cascade;
		cascade = obj;
	}
	while ((obj = cascade)) {
		cascade = *link_of(obj);
		tear_down(obj);
		cond_resched();
	}
}

static noinline void dealloc_slowly(struct kobjrt_object *obj, bool may_sleep)
{
	u32 isa = READ_ONCE(obj->isa);

	/* Its memory may be gone before a worker gets to it. */
	if (WARN(isa & KOBJRT_ISA_EXTERNAL,
		 "kobjrt: a constructed %s was released, not destructed\n",
		 kobjrt_name_of(obj)))
		return;
	if (may_sleep || (!(isa & MAY_SLEEP) && can_free_here()))
		tear_down(obj);
	else
		defer(obj);
}

void __kobjrt_dealloc(struct kobjrt_object *obj)
{
	u32 isa = READ_ONCE(obj->isa);

	if (KOBJRT_ZOMBIES || trace_kobjrt_free_enabled() ||
	    unlikely(isa > KOBJRT_ISA_NUMBER || !can_free_here())) {
		dealloc_slowly(obj, false);
		return;
	}
	/* Memory from kmalloc() needs its class no longer, so this can end in a jump. */
	uncount(kobjrt_realized_at(isa));
	kfree(obj);
}
EXPORT_SYMBOL_GPL(__kobjrt_dealloc);

void __kobjrt_release_sync(struct kobjrt_object *obj)
{
	might_sleep();
	if (__kobjrt_is_counted(obj, "release") && refcount_dec_and_test(&obj->refs))
		dealloc_slowly(obj, true);
}
EXPORT_SYMBOL_GPL(__kobjrt_release_sync);

int __kobjrt_destruct(struct kobjrt_object *obj)
{
	struct kobjrt_realized *realized = kobjrt_realized_of(obj);
	int err = 0;

	might_sleep();
	if (!(READ_ONCE(obj->isa) & KOBJRT_ISA_EXTERNAL))
		return kobjrt_refuse(-EINVAL, "this %s was not made by kobjrt_construct()",
				     realized->name);
	if (!refcount_dec_if_one(&obj->refs))
		return kobjrt_refuse(-EBUSY, "cannot destruct a %s that has other references",
				     realized->name);
	/* As refcount_dec_and_test() has: see what the other holders wrote. */
	smp_acquire__after_ctrl_dep();
	__kobjrt_count_in(realized->unit->calls);
	if (!dismantle(obj))
		err = kobjrt_refuse(-ENODEV, "the destructors of %s have gone: keep its memory",
				    realized->name);
	if (READ_ONCE(obj->isa) & KOBJRT_ISA_WEAK)
		synchronize_rcu();
	WRITE_ONCE(obj->isa, KOBJRT_VIEW_REVOKED);
	atomic_dec(&realized->nr_external);
	__kobjrt_count_out(realized->unit->calls);
	kobjrt_instance_gone(realized);
	return err;
}
EXPORT_SYMBOL_GPL(__kobjrt_destruct);

/**
 * kobjrt_flush() - finish deferred teardown and asynchronous revocation
 *
 * Objects that were released before the call, and those that only they held,
 * are freed when it returns. Unregistering does this itself.
 *
 * Context: Process context, outside any method or destructor. May sleep.
 */
void kobjrt_flush(void)
{
	flush_workqueue(kobjrt_revoke_wq);
	queue_work(kobjrt_wq, &teardown_work);
	flush_work(&teardown_work);
	rcu_barrier();
}
EXPORT_SYMBOL_GPL(kobjrt_flush);

/* Only here: on PREEMPT_RT, irq_work_sync() has room for one waiter. */
void kobjrt_teardown_exit(void)
{
	irq_work_sync(&teardown_kick);
	kobjrt_flush();
}
