/* SPDX-License-Identifier: GPL-2.0 */
/* A platform device and driver that last as long as a case, with an IRQ that it can raise. */
#ifndef _KOBJRT_TEST_PLATFORM_H
#define _KOBJRT_TEST_PLATFORM_H

#include <linux/irq.h>
#include <kobjrt/platform.h>
#include "common.h"

struct rig {
	struct platform_driver driver;
	struct platform_device_id ids[2];
	struct platform_device *pdev;
	int irq;
	int probe_result;
};

static inline int rig_probe(struct platform_device *pdev)
{
	struct rig *rig = container_of(pdev->dev.driver, struct rig, driver.driver);

	rig->probe_result = kobjrt_platform_probe(pdev);
	/* So that the driver core neither retries nor complains */
	return rig->probe_result ? -ENODEV : 0;
}

static inline void rig_unplug(void *data)
{
	struct rig *rig = data;

	platform_device_unregister(rig->pdev);
	rig->pdev = NULL;
}

/* Returns what the probe did. */
static inline int rig_plug(struct kunit *test, struct rig *rig)
{
	struct resource irq = DEFINE_RES_IRQ(rig->irq);

	rig_unplug(rig);
	rig->pdev = platform_device_register_simple("kobjrt_rig", 0, &irq, 1);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, rig->pdev);
	return rig->probe_result;
}

static inline void rig_free(void *data)
{
	struct rig *rig = data;

	rig_unplug(rig);
	platform_driver_unregister(&rig->driver);
	irq_free_desc(rig->irq);
}

static inline struct rig *rig_new(struct kunit *test, struct kobjrt_class_ref *cls)
{
	struct rig *rig = kunit_kzalloc(test, sizeof(*rig), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, rig);
	rig->irq = irq_alloc_desc_from(200, NUMA_NO_NODE);
	KUNIT_ASSERT_GT(test, rig->irq, 0);
	irq_set_chip_and_handler(rig->irq, &dummy_irq_chip, handle_simple_irq);
	irq_clear_status_flags(rig->irq, IRQ_NOREQUEST);

	strscpy(rig->ids[0].name, "kobjrt_rig", PLATFORM_NAME_SIZE);
	rig->ids[0].driver_data = (kernel_ulong_t)cls;
	rig->driver = (struct platform_driver){ KOBJRT_PLATFORM_DRIVER, .id_table = rig->ids };
	rig->driver.probe = rig_probe;
	ASSERT_OK(platform_driver_register(&rig->driver));
	ASSERT_OK(kunit_add_action_or_reset(test, rig_free, rig));
	return rig;
}

static inline void rig_raise(int irq)
{
	generic_handle_irq_safe(irq);
	synchronize_irq(irq);
}

#endif
