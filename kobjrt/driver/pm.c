// SPDX-License-Identifier: GPL-2.0
/* System sleep. Each object's nr_awake counts the levels that are not suspended. */
#include <linux/pm.h>
#include "bridge.h"

static int suspend_all(struct kobjrt_device *head)
{
	struct kobjrt_device *member;
	int err = 0;

	for_each_member_reverse(member, head)
		err = err ?: kobjrt_levels_down(member, kobjrt_selector(kobjrt_suspend),
						&member->nr_awake);
	return err;
}

static int resume_all(struct kobjrt_device *head)
{
	struct kobjrt_device *member;
	int err = 0;

	for_each_member(member, head)
		err = err ?: kobjrt_levels_up(member, kobjrt_selector(kobjrt_resume),
					      &member->nr_awake, member->nr_attached);
	return err;
}

static int change_state(struct device *dev, int (*change)(struct kobjrt_device *head),
			int (*roll_back)(struct kobjrt_device *head))
{
	struct kobjrt_device *head = dev_get_drvdata(dev);
	int err;

	kobjrt_pass_take(head->bridge_pass);
	err = change(head);
	if (err && roll_back(head))
		dev_err(dev, "cannot undo a change of power state that failed\n");
	kobjrt_pass_drop(head->bridge_pass);
	return err;
}

static int kobjrt_pm_suspend(struct device *dev)
{
	return change_state(dev, suspend_all, resume_all);
}

static int kobjrt_pm_resume(struct device *dev)
{
	return change_state(dev, resume_all, suspend_all);
}

const struct dev_pm_ops kobjrt_pm_ops = {
	SYSTEM_SLEEP_PM_OPS(kobjrt_pm_suspend, kobjrt_pm_resume)
};
EXPORT_SYMBOL_GPL(kobjrt_pm_ops);
