// SPDX-License-Identifier: GPL-2.0
/* Loading and unloading the runtime. */
#include "driver/bridge.h"

static void free_workqueues(void)
{
	if (kobjrt_revoke_wq)
		destroy_workqueue(kobjrt_revoke_wq);
	if (kobjrt_wq)
		destroy_workqueue(kobjrt_wq);
}

static void unregister_all(void)
{
	kobjrt_units_exit();
	kobjrt_unregister_module(THIS_MODULE);
	kobjrt_inject_exit();
	kobjrt_debugfs_exit();
	kobjrt_teardown_exit();
	kobjrt_reaper_exit();
	kobjrt_track_exit();
}

static int __init kobjrt_start(void)
{
	int err = -ENOMEM;

	kobjrt_wq = alloc_workqueue("kobjrt", WQ_UNBOUND, 0);
	kobjrt_revoke_wq = alloc_workqueue("kobjrt_revoke", WQ_UNBOUND, 0);
	if (!kobjrt_wq || !kobjrt_revoke_wq)
		goto free_workqueues;
	err = kobjrt_classes_init();
	if (err)
		goto free_workqueues;
	err = kobjrt_sides_init();
	if (err)
		goto free_classes;

	kobjrt_debugfs_init();
	kobjrt_inject_init();
	err = kobjrt_units_init() ?: kobjrt_root_init() ?: kobjrt_bridge_init();
	if (!err)
		return 0;

	unregister_all();
	kobjrt_sides_exit();
free_classes:
	kobjrt_classes_exit();
free_workqueues:
	free_workqueues();
	return err;
}

static void __exit kobjrt_stop(void)
{
	kobjrt_bridge_exit();
	unregister_all();
	kobjrt_sides_exit();
	kobjrt_classes_exit();
	free_workqueues();
}

module_init(kobjrt_start);
module_exit(kobjrt_stop);

MODULE_DESCRIPTION("Objective-C's object model for drivers");
MODULE_VERSION(KOBJRT_VERSION);
MODULE_LICENSE("GPL");
