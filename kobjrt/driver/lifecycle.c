// SPDX-License-Identifier: GPL-2.0
/*
 * Probe and remove. Each object counts the levels that have finished a stage,
 * so remove undoes exactly those, and a failed probe is just an early remove.
 * The driver core's device lock keeps all of this to one task at a time.
 */
#include "bridge.h"

static int fails_by_injection(struct kobjrt_object *obj, const struct kobjrt_selector *sel)
{
	if (kobjrt_should_fail(obj, sel->name))
		return -EIO;
	return sel == kobjrt_selector(kobjrt_attach) ? kobjrt_test_fails_initialiser() : 0;
}

/* Send @sel to the levels from *@level to before @end. *@level stays at one that fails. */
int kobjrt_levels_up(struct kobjrt_device *device, struct kobjrt_selector *sel, u8 *level, u8 end)
{
	for (; *level < end; ++*level) {
		int err = kobjrt_perform_level(kobjrt_id(device), sel, *level, fails_by_injection);

		if (err)
			return err;
	}
	return 0;
}

/* Send @sel to the levels before *@level, leaf first. *@level stays past one that fails. */
int kobjrt_levels_down(struct kobjrt_device *device, struct kobjrt_selector *sel, u8 *level)
{
	bool can_fail = sel->types[0] != 'v';

	for (; *level > FIRST_LEVEL; --*level) {
		int err = kobjrt_perform_level(kobjrt_id(device), sel, *level - 1,
					       can_fail ? fails_by_injection : NULL);

		if (err)
			return err;
	}
	return 0;
}

int __kobjrt_add_child(struct kobjrt_device *parent, struct kobjrt_device *child)
{
	struct kobjrt_device *head = kobjrt_head_of(parent);

	if (IS_ERR_OR_NULL(child))
		return PTR_ERR(child) ?: -ENODEV;
	if (child->dev || !parent->dev || parent->nr_attached > kobjrt_class_of(parent)->depth) {
		kobjrt_release(child);
		return kobjrt_refuse(-EINVAL, "%s: a child must be new, and be added during attach",
				     kobjrt_name_of(kobjrt_id(parent)));
	}
	child->dev = get_device(parent->dev);
	child->irq = child->irq ?: parent->irq;
	child->super.parent = &kobjrt_retain(head)->super;
	list_add_tail(&child->family, &head->family);
	return 0;
}
EXPORT_SYMBOL_GPL(__kobjrt_add_child);

static int bring_up(struct kobjrt_device *head)
{
	struct kobjrt_device *member;
	unsigned int nth = 0;
	int err = 0;

	for_each_member(member, head) {
		member->nr_awake = kobjrt_class_of(member)->depth + 1;
		err = err ?: kobjrt_levels_up(member, kobjrt_selector(kobjrt_attach),
					      &member->nr_attached, member->nr_awake);
	}
	for_each_member(member, head)
		err = err ?: kobjrt_irq_request(member);
	for_each_member(member, head)
		err = err ?: kobjrt_levels_up(member, kobjrt_selector(kobjrt_publish),
					      &member->nr_published, member->nr_attached);
	for_each_member(member, head)
		err = err ?: kobjrt_sysfs_add(member, nth++) ?: kobjrt_chardev_add(member);
	return err;
}

/* The first of the device's devres, and so the last to go: the rest may point into the objects. */
static void release_family(void *data)
{
	struct kobjrt_device *head = data, *member, *next;

	list_for_each_entry_safe_reverse(member, next, &head->family, family) {
		list_del_init(&member->family);
		kobjrt_release_sync(member);
	}
	kobjrt_release_sync(head);
}

/**
 * kobjrt_device_probe() - make an object for a device, attach it and publish it
 * @dev: the device being probed, whose driver data becomes the object
 * @cls: a kind of kobjrt_device
 *
 * Context: A bus's probe.
 * Return: 0, or the errno of the step that failed, with all before it undone.
 */
int kobjrt_device_probe(struct device *dev, struct kobjrt_class *cls)
{
	struct kobjrt_device *head;
	struct kobjrt_object *obj;
	int err;

	if (!cls || !kobjrt_is_subclass(cls, kobjrt_class(kobjrt_device)))
		return dev_err_probe(dev, -ENODEV, "its id names no registered device class\n");
	obj = kobjrt_class_new(cls, GFP_KERNEL);
	if (IS_ERR(obj))
		return PTR_ERR(obj);
	head = kobjrt_cast(obj, kobjrt_device);
	err = devm_add_action_or_reset(dev, release_family, head);
	if (err)
		return err;
	head->bridge_pass = kobjrt_pass_new(&head->super);
	if (!head->bridge_pass)
		return -ENOMEM;
	head->dev = get_device(dev);
	dev_set_drvdata(dev, head);

	err = bring_up(head);
	if (err)
		kobjrt_device_remove(dev);
	return err;
}
EXPORT_SYMBOL_GPL(kobjrt_device_probe);

/* If not, none can be sending but the IRQ handler, and free_irq() waits for that. */
static bool is_held_elsewhere(struct kobjrt_device *head)
{
	unsigned int nr_members = 0, nr_refs = 0;
	struct kobjrt_device *member;

	for_each_member(member, head) {
		if (READ_ONCE(kobjrt_id(member)->isa) & KOBJRT_ISA_WEAK)
			return true;
		nr_members++;
		nr_refs += refcount_read(&kobjrt_id(member)->refs);
	}
	/* The bridge holds each member, and each child holds the head. */
	return nr_refs != 2 * nr_members - 1;
}

static void revoke(struct kobjrt_device *head)
{
	struct kobjrt_device *member;

	for_each_member_reverse(member, head) {
		kobjrt_revoke_begin(&member->super);
		kobjrt_wake(member);
	}
	/* These wait for their callers, which is why the sleepers were woken first. */
	for_each_member_reverse(member, head) {
		kobjrt_sysfs_remove(member);
		kobjrt_sources_stop(member);
	}
	if (is_held_elsewhere(head))
		synchronize_rcu_tasks();
	for_each_member_reverse(member, head)
		kobjrt_revoke_finish(&member->super);
}

static void quiesce(struct kobjrt_device *head)
{
	struct kobjrt_device *member;

	for_each_member_reverse(member, head) {
		u8 level = member->nr_attached;

		kobjrt_levels_down(member, kobjrt_selector(kobjrt_quiesce), &level);
	}
}

/**
 * kobjrt_device_remove() - unpublish, revoke, quiesce and detach a device's object
 * @dev: a device that kobjrt_device_probe() succeeded on
 *
 * Context: A bus's remove. Sleeps for a grace period only if the object has
 * another holder, such as an open file.
 */
void kobjrt_device_remove(struct device *dev)
{
	struct kobjrt_device *head = dev_get_drvdata(dev), *member;

	kobjrt_pass_take(head->bridge_pass);
	for_each_member_reverse(member, head) {
		kobjrt_chardev_hide(member);
		kobjrt_levels_down(member, kobjrt_selector(kobjrt_unpublish),
				   &member->nr_published);
	}
	revoke(head);
	for_each_member_reverse(member, head)
		kobjrt_chardev_close_all(member);
	quiesce(head);
	for_each_member_reverse(member, head)
		kobjrt_irq_free(member);
	for_each_member_reverse(member, head)
		kobjrt_levels_down(member, kobjrt_selector(kobjrt_detach), &member->nr_attached);
	kobjrt_pass_drop(head->bridge_pass);
}
EXPORT_SYMBOL_GPL(kobjrt_device_remove);

/**
 * kobjrt_device_shutdown() - revoke a device's object, and quiesce it
 * @dev: a device that kobjrt_device_probe() succeeded on
 *
 * Context: A bus's shutdown.
 */
void kobjrt_device_shutdown(struct device *dev)
{
	struct kobjrt_device *head = dev_get_drvdata(dev);

	kobjrt_pass_take(head->bridge_pass);
	revoke(head);
	quiesce(head);
	kobjrt_pass_drop(head->bridge_pass);
}
EXPORT_SYMBOL_GPL(kobjrt_device_shutdown);
