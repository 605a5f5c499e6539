// SPDX-License-Identifier: GPL-2.0
/* The runtime's lock, and the waiting that must come before anything is freed. */
#include <linux/delay.h>
#include <linux/irq_work.h>
#include <linux/sizes.h>
#include "internal.h"

/* Bytes of retired caches past which changes stop making more, and past which they wait */
#define BACKLOG_BEHIND	SZ_1M
#define BACKLOG_FULL	SZ_32M

DEFINE_MUTEX(kobjrt_mutex);	/* internal.h says what it guards */
struct workqueue_struct *kobjrt_wq;

static struct kobjrt_cache *retired_caches;
static size_t backlog;
static LIST_HEAD(retired_classes);
/* Gone for a grace period, so that no instance can appear, but still in use */
static LIST_HEAD(lingering_classes);

static void reap(struct work_struct *work);
static DECLARE_WORK(reap_work, reap);

void kobjrt_lock(void)
{
	mutex_lock(&kobjrt_mutex);
}

void kobjrt_unlock(void)
{
	bool full = backlog > BACKLOG_FULL;

	mutex_unlock(&kobjrt_mutex);
	if (unlikely(full))
		flush_work(&reap_work);
}

bool kobjrt_reaper_behind(void)
{
	return backlog > BACKLOG_BEHIND;
}

size_t kobjrt_reaper_backlog(void)
{
	return backlog;
}

void kobjrt_retire_cache(struct kobjrt_cache *cache)
{
	if (!retired_caches)
		queue_work(kobjrt_wq, &reap_work);
	cache->next_retired = retired_caches;
	retired_caches = cache;
	backlog += kobjrt_cache_size(cache);
}

void kobjrt_retire_class(struct kobjrt_realized *realized)
{
	list_move_tail(&realized->of_unit, &retired_classes);
	queue_work(kobjrt_wq, &reap_work);
}

static void wait_for_senders(void)
{
	if (kobjrt_broken(KOBJRT_PLAIN_RCU))
		synchronize_rcu_expedited();
	else if (!kobjrt_broken(KOBJRT_SKIP_CACHE_GRACE))
		synchronize_rcu_tasks();
}

static size_t free_caches(struct kobjrt_cache *cache)
{
	size_t freed = 0;

	while (cache) {
		struct kobjrt_cache *next = cache->next_retired;
		size_t size = kobjrt_cache_size(cache);

		kobjrt_torture_poison(cache);
		kvfree(cache);
		freed += size;
		cache = next;
		cond_resched();
	}
	return freed;
}

/* Children come before their parents on the list, as a rule, so one pass frees a tree. */
static void collect_unused(struct list_head *unused)
{
	struct kobjrt_realized *realized, *next;

	list_for_each_entry_safe(realized, next, &lingering_classes, of_unit) {
		if (realized->nr_pins || !list_empty(&realized->children) ||
		    kobjrt_instance_count(&realized->side[0]))
			continue;
		list_del_init(&realized->sibling);
		list_move_tail(&realized->of_unit, unused);
	}
}

static void free_classes(struct list_head *unused)
{
	struct kobjrt_realized *realized, *next;

	/* The task that freed the last instance may still be looking at its class. */
	wait_for_senders();
	kobjrt_zombies_flush();

	mutex_lock(&kobjrt_mutex);
	list_for_each_entry_safe(realized, next, unused, of_unit) {
		kobjrt_class_free(realized);
		cond_resched();
	}
	if (!list_empty(&lingering_classes))
		queue_work(kobjrt_wq, &reap_work);
	mutex_unlock(&kobjrt_mutex);
}

static void reap(struct work_struct *work)
{
	struct kobjrt_cache *caches;
	LIST_HEAD(classes);
	LIST_HEAD(unused);
	size_t freed;

	mutex_lock(&kobjrt_mutex);
	caches = retired_caches;
	retired_caches = NULL;
	list_splice_init(&retired_classes, &classes);
	mutex_unlock(&kobjrt_mutex);

	if (caches || !list_empty(&classes))
		wait_for_senders();
	freed = free_caches(caches);

	mutex_lock(&kobjrt_mutex);
	backlog -= freed;
	list_splice(&classes, &lingering_classes);
	collect_unused(&unused);
	mutex_unlock(&kobjrt_mutex);

	if (!list_empty(&unused))
		free_classes(&unused);
}

static void queue_reap(struct irq_work *work)
{
	queue_work(kobjrt_wq, &reap_work);
}

static DEFINE_IRQ_WORK(reap_kick, queue_reap);

/* From any context: a class that is gone may have lost its last user. */
void kobjrt_reaper_kick(void)
{
	irq_work_queue(&reap_kick);
}

/* Two passes: the second takes parents that the first left. */
void kobjrt_reaper_flush(void)
{
	queue_work(kobjrt_wq, &reap_work);
	flush_work(&reap_work);
	flush_work(&reap_work);
}

/* No module is left that could release a leaked instance, so its class goes too. */
void kobjrt_reaper_exit(void)
{
	struct kobjrt_realized *realized, *next;

	irq_work_sync(&reap_kick);
	while (flush_work(&reap_work))
		;
	kobjrt_zombies_flush();

	guard(kobjrt)();
	list_for_each_entry_safe(realized, next, &lingering_classes, of_unit) {
		if (realized->zone && kobjrt_instance_count(&realized->side[0]))
			realized->zone->has_leaked = true;
		kobjrt_class_free(realized);
	}
}

static bool kobjrt_calls_running(struct kobjrt_calls __percpu *calls)
{
	unsigned long entered = 0, left = 0;
	int cpu;

	for_each_possible_cpu(cpu)
		left += READ_ONCE(per_cpu_ptr(calls, cpu)->left);
	/* An exit that was seen has its entry seen too: pairs with __kobjrt_count_out(). */
	smp_mb();
	for_each_possible_cpu(cpu)
		entered += READ_ONCE(per_cpu_ptr(calls, cpu)->entered);
	return entered != left;
}

/* Polling keeps a wake-up, and the test for one, out of every method. */
void kobjrt_calls_drain(struct kobjrt_calls __percpu *calls, const char *name)
{
	unsigned long complain = jiffies + 30 * HZ;

	while (kobjrt_calls_running(calls)) {
		if (time_after(jiffies, complain)) {
			pr_warn("kobjrt: still waiting for a method of %s to return\n", name);
			complain = jiffies + 30 * HZ;
		}
		msleep(20);
	}
}
