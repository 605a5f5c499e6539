// SPDX-License-Identifier: GPL-2.0
/*
 * What a debug kernel reports by class and selector: use after free, and atomic
 * methods that sleep.
 */
#include "internal.h"

#define NR_ZOMBIES 256

struct zombie {
	struct kobjrt_object *obj;
	struct kobjrt_zone *zone;
};

static DEFINE_SPINLOCK(zombies_lock);
static struct zombie zombies[KOBJRT_ZOMBIES ? NR_ZOMBIES : 1];
static unsigned int oldest;

/* Under the lock, so that a flush leaves nobody halfway through freeing into a zone. */
static void replace_oldest(struct kobjrt_object *obj, struct kobjrt_zone *zone)
{
	struct zombie *zombie;

	guard(spinlock_irqsave)(&zombies_lock);
	zombie = &zombies[oldest++ % ARRAY_SIZE(zombies)];
	if (zombie->obj)
		kobjrt_zone_free(zombie->zone, zombie->obj);
	*zombie = (struct zombie){ obj, zone };
}

/* Returns whether @obj's freeing has been taken over. A reserve must refill at once. */
bool kobjrt_zombie_keep(struct kobjrt_object *obj, struct kobjrt_zone *zone)
{
	u32 number = READ_ONCE(obj->isa) & KOBJRT_ISA_NUMBER;
	void *shrunk;

	if (!KOBJRT_ZOMBIES || zone->reserve)
		return false;
	WRITE_ONCE(obj->isa, number | KOBJRT_VIEW_REVOKED | KOBJRT_ISA_ZOMBIE);
	/* Shrinking in place has KASAN poison all but the header. */
	shrunk = zone->slab ? NULL : krealloc(obj, sizeof(*obj), GFP_NOWAIT | __GFP_NOWARN);
	replace_oldest(shrunk ?: obj, zone);
	return true;
}

void kobjrt_zombies_flush(void)
{
	for (unsigned int i = 0; i < ARRAY_SIZE(zombies); i++)
		replace_oldest(NULL, NULL);
}

void __kobjrt_report_zombie(struct kobjrt_object *obj, const char *what)
{
	WARN(1, "kobjrt: %s sent to a freed %s\n", what, kobjrt_name_of(obj));
}
EXPORT_SYMBOL_GPL(__kobjrt_report_zombie);

#ifdef CONFIG_DEBUG_ATOMIC_SLEEP

/*
 * Make might_sleep() complain inside an atomic method, without disabling the
 * preemption that it must cope with. PREEMPT_RT lets it block on a spinlock_t.
 */
struct kobjrt_sleep_check __kobjrt_sleep_check(struct kobjrt_object *obj,
					       const struct kobjrt_selector *sel)
{
	if (sel->context == KOBJRT_SLEEPS)
		__might_sleep(sel->name, 0);
	if (sel->context != KOBJRT_ATOMIC || !in_task())
		return (struct kobjrt_sleep_check){};

	if (IS_ENABLED(CONFIG_PREEMPT_RT))
		rcu_read_lock();
	else
		non_block_start();
	return (struct kobjrt_sleep_check){ sel, __kobjrt_class_of(obj), current->nvcsw };
}
EXPORT_SYMBOL_GPL(__kobjrt_sleep_check);

void __kobjrt_sleep_checked(struct kobjrt_sleep_check *check)
{
	if (!check->sel)
		return;
	if (IS_ENABLED(CONFIG_PREEMPT_RT)) {
		rcu_read_unlock();
		return;
	}
	non_block_end();
	if (current->nvcsw != check->switches)
		pr_err_ratelimited("kobjrt: %s slept in atomic selector %s\n",
				   kobjrt_class_name(check->cls), check->sel->name);
}
EXPORT_SYMBOL_GPL(__kobjrt_sleep_checked);

#endif
