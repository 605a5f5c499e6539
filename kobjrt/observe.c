// SPDX-License-Identifier: GPL-2.0
/*
 * Key-value observing. The hidden subclass omits the setters, so the slow path
 * brings a set here. An observer is called with no lock held; its entry stays
 * on the list meanwhile, even if it is removed, to keep the walker's place.
 */
#include "side.h"

struct observation {
	struct list_head of_side;
	struct kobjrt_side *side;
	struct kobjrt_object *observer;
	struct kobjrt_loan loan;
	unsigned int nr_refs;		/* the registration, and each task that is using it */
	bool removed;
	char name[];			/* empty for every property */
};

/* A call that is under way, on its task's stack */
struct notification {
	struct list_head of_side;
	struct observation *observation;
	struct task_struct *task;
	bool removing;			/* the observer is waiting in kobjrt_unobserve() */
};

/* Under observers_lock */
static void put(struct observation *observation)
{
	if (--observation->nr_refs)
		return;
	list_del(&observation->of_side);
	if (observation->observer != observation->side->obj)
		kobjrt_release(observation->observer);
	kfree(observation);
}

static void notify(struct kobjrt_side *side, const struct kobjrt_change *change)
{
	struct notification notification = { .task = current };
	struct observation *observation, *next;

	spin_lock(&side->observers_lock);
	list_add(&notification.of_side, &side->notifications);
	list_for_each_entry_safe(observation, next, &side->observers, of_side) {
		if (observation->removed ||
		    (observation->name[0] && strcmp(observation->name, change->property->name)))
			continue;
		observation->nr_refs++;
		notification.observation = observation;
		spin_unlock(&side->observers_lock);

		kobjrt_send(observation->observer, kobjrt_changed, change);

		spin_lock(&side->observers_lock);
		notification.observation = NULL;
		list_safe_reset_next(observation, next, of_side);
		put(observation);
	}
	list_del(&notification.of_side);
	spin_unlock(&side->observers_lock);
}

int kobjrt_dispatch_observed(struct kobjrt_invocation *invocation, struct kobjrt_object *obj)
{
	struct kobjrt_change change = { .object = obj, .property = invocation->sel->sets };
	struct kobjrt_side *side = kobjrt_side_find(obj);
	int err;

	/* A proxy has the setter only by forwarding; its target's observers are told. */
	if (!side || data_race(list_empty(&side->observers)) ||
	    !kobjrt_responds_to(obj, change.property->getter))
		return kobjrt_dispatch(invocation, obj);

	change.property->get(obj, &change.old_value);
	err = kobjrt_dispatch(invocation, obj);
	if (!err && !*(int *)invocation->frame) {
		change.property->get(obj, &change.new_value);
		notify(side, &change);
	}
	return err;
}

/* The result is good under the runtime's lock, without which it cannot be removed. */
static struct observation *find(struct kobjrt_side *side, const char *name,
				struct kobjrt_object *observer)
{
	struct observation *observation;

	guard(spinlock)(&side->observers_lock);
	list_for_each_entry(observation, &side->observers, of_side)
		if (!observation->removed && observation->observer == observer &&
		    !strcmp(observation->name, name))
			return observation;
	return NULL;
}

/* The registration's reference becomes the caller's. */
static void mark_removed(struct observation *observation)
{
	list_del(&observation->loan.of_unit);
	kobjrt_special_remove(observation->side);
	guard(spinlock)(&observation->side->observers_lock);
	observation->removed = true;
}

static void put_unlocked(struct observation *observation)
{
	guard(spinlock)(&observation->side->observers_lock);
	put(observation);
}

static void recall(struct kobjrt_loan *loan)
{
	struct observation *observation = container_of(loan, struct observation, loan);

	mark_removed(observation);
	put_unlocked(observation);
}

void kobjrt_observers_teardown(struct kobjrt_side *side)
{
	struct observation *observation, *next;

	list_for_each_entry_safe(observation, next, &side->observers, of_side)
		recall(&observation->loan);
}

static int check_observation(struct kobjrt_object *obj, const char *name,
			     struct kobjrt_object *observer)
{
	struct kobjrt_unit *unit;

	if (name && !kobjrt_property_find(kobjrt_realized_of(obj), name, &unit))
		return kobjrt_refuse(-ENOENT, "class %s has no property %s to observe",
				     kobjrt_name_of(obj), name);
	return kobjrt_realized_of(observer)->unit->removal ? -ENODEV : 0;
}

int __kobjrt_observe(struct kobjrt_object *obj, const char *name, struct kobjrt_object *observer)
{
	size_t name_size = name ? strlen(name) + 1 : 1;
	struct observation *observation;
	struct kobjrt_side *side;
	int err;

	if (!kobjrt_is_instance(obj) || !kobjrt_is_instance(observer))
		return kobjrt_refuse(-EINVAL, "only an instance can observe or be observed");
	if (!kobjrt_responds_to(observer, kobjrt_selector(kobjrt_changed)))
		return kobjrt_admits(observer) ?
			kobjrt_refuse(-EOPNOTSUPP, "observer %s does not respond to kobjrt_changed",
				      kobjrt_name_of(observer)) : -ENODEV;
	guard(kobjrt)();
	err = check_observation(obj, name, observer);
	if (err)
		return err;
	side = kobjrt_side_get(obj);
	if (side && find(side, name ?: "", observer))
		return -EEXIST;
	observation = side ? kzalloc(sizeof(*observation) + name_size, GFP_KERNEL) : NULL;
	err = observation ? kobjrt_special_add(side, false) : -ENOMEM;
	if (err) {
		kfree(observation);
		return err;
	}

	memcpy(observation->name, name ?: "", name_size);
	observation->side = side;
	observation->observer = observer == obj ? obj : kobjrt_retain(observer);
	observation->nr_refs = 1;
	observation->loan.recall = recall;
	list_add(&observation->loan.of_unit, &kobjrt_realized_of(observer)->unit->holdings);
	guard(spinlock)(&side->observers_lock);
	list_add_tail(&observation->of_side, &side->observers);
	return 0;
}
EXPORT_SYMBOL_GPL(__kobjrt_observe);

/* Returns whether this task is inside an observer of @side's. */
static bool mark_removing(struct kobjrt_side *side, bool removing)
{
	struct notification *notification;
	bool inside = false;

	guard(spinlock)(&side->observers_lock);
	list_for_each_entry(notification, &side->notifications, of_side) {
		if (notification->task == current) {
			notification->removing = removing;
			inside = true;
		}
	}
	return inside;
}

/* Two observers that are each removing the other's entry do not wait for each other. */
static bool is_being_called(struct observation *observation, bool from_observer)
{
	struct notification *notification;

	guard(spinlock)(&observation->side->observers_lock);
	list_for_each_entry(notification, &observation->side->notifications, of_side)
		if (notification->observation == observation &&
		    !(from_observer && notification->removing))
			return true;
	return false;
}

int __kobjrt_unobserve(struct kobjrt_object *obj, const char *name, struct kobjrt_object *observer)
{
	struct kobjrt_side *side = obj ? kobjrt_side_find(obj) : NULL;
	struct observation *observation;
	bool from_observer;

	kobjrt_lock();
	observation = side ? find(side, name ?: "", observer) : NULL;
	if (observation)
		mark_removed(observation);
	kobjrt_unlock();
	if (!observation)
		return -ENOENT;

	from_observer = mark_removing(side, true);
	/* Polling keeps the test for a waiter out of every notification. */
	while (is_being_called(observation, from_observer))
		schedule_timeout_uninterruptible(1);
	mark_removing(side, false);
	put_unlocked(observation);
	return 0;
}
EXPORT_SYMBOL_GPL(__kobjrt_unobserve);
