// SPDX-License-Identifier: GPL-2.0
/*
 * A fix for some devices, loaded and unloaded under a running driver. It
 * supposes that their factorial unit needs a rest between two computations.
 */
#include <linux/delay.h>
#include "../edu/edu.h"

#define REST_MS 20

static char *device;
module_param(device, charp, 0444);
MODULE_PARM_DESC(device, "PCI address of the one device to pace (default: all of revision 0x10)");

/* A category adds no members, so its state is an object that it associates. */
struct edu_pacer {
	struct kobjrt_object super;
	struct mutex lock;	/* one computation at a time */
	unsigned long rested;	/* in jiffies */
	unsigned int count;
};

KOBJRT_DECLARE_CLASS(edu_pacer);
KOBJRT_DEFINE_KEY(pacer, edu_pacer);

KOBJRT_INIT(edu_pacer)
{
	mutex_init(&self->lock);
	self->rested = jiffies;
	return 0;
}

KOBJRT_DESTROY(edu_pacer)
{
	if (self->count)
		pr_info(KBUILD_MODNAME ": paced %u computations\n", self->count);
}

KOBJRT_DEFINE_CLASS(edu_pacer, kobjrt_object, KOBJRT_HAS_INIT, KOBJRT_HAS_DESTROY);

KOBJRT_DECLARE_CATEGORY(paced, edu);

KOBJRT_PREDICATE(paced)
{
	struct pci_dev *pdev = kobjrt_pdev(self);

	return pdev && (device ? sysfs_streq(device, pci_name(pdev)) : pdev->revision == 0x10);
}

static struct edu_pacer *pacer_of(struct edu *edu)
{
	if (!kobjrt_associated(edu, pacer)) {
		struct edu_pacer *new __kobjrt_autorelease = kobjrt_new(edu_pacer, GFP_KERNEL);

		kobjrt_associate_once(edu, pacer, new);
	}
	return kobjrt_associated(edu, pacer);
}

KOBJRT_METHOD(paced, edu_set_factorial, u32 n)
{
	struct edu_pacer *pacer = pacer_of(self);
	int err;

	/* There is no memory, or this module is leaving: a full rest is always enough. */
	if (!pacer) {
		msleep(REST_MS);
		return kobjrt_next(edu_set_factorial, n);
	}

	guard(mutex)(&pacer->lock);
	if (time_before(jiffies, pacer->rested))
		msleep(REST_MS);
	err = kobjrt_next(edu_set_factorial, n);
	pacer->rested = jiffies + msecs_to_jiffies(REST_MS);
	pacer->count++;
	return err;
}

KOBJRT_DEFINE_CATEGORY(paced, KOBJRT_HAS_PREDICATE, KOBJRT_METHODS(edu_set_factorial));
module_kobjrt(edu_pacer, paced);

MODULE_DESCRIPTION("A category that paces the edu device's factorial unit");
MODULE_LICENSE("GPL");
