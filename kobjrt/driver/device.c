// SPDX-License-Identifier: GPL-2.0
/* The class kobjrt_device, and its selectors. */
#include "bridge.h"

KOBJRT_DEFINE_SELECTOR(kobjrt_attach, KOBJRT_DEFAULTS_TO(0));
KOBJRT_EXPORT_SELECTOR(kobjrt_attach);
KOBJRT_DEFINE_SELECTOR(kobjrt_publish, KOBJRT_DEFAULTS_TO(0));
KOBJRT_EXPORT_SELECTOR(kobjrt_publish);
KOBJRT_DEFINE_SELECTOR(kobjrt_unpublish, KOBJRT_OPTIONAL);
KOBJRT_EXPORT_SELECTOR(kobjrt_unpublish);
KOBJRT_DEFINE_SELECTOR(kobjrt_quiesce, KOBJRT_OPTIONAL);
KOBJRT_EXPORT_SELECTOR(kobjrt_quiesce);
KOBJRT_DEFINE_SELECTOR(kobjrt_detach, KOBJRT_OPTIONAL);
KOBJRT_EXPORT_SELECTOR(kobjrt_detach);
KOBJRT_DEFINE_SELECTOR(kobjrt_suspend, KOBJRT_DEFAULTS_TO(0));
KOBJRT_EXPORT_SELECTOR(kobjrt_suspend);
KOBJRT_DEFINE_SELECTOR(kobjrt_resume, KOBJRT_DEFAULTS_TO(0));
KOBJRT_EXPORT_SELECTOR(kobjrt_resume);
KOBJRT_DEFINE_SELECTOR(kobjrt_interrupt, KOBJRT_FAILS_WITH(IRQ_NONE),
		       KOBJRT_DEFAULTS_TO(IRQ_WAKE_THREAD));
KOBJRT_EXPORT_SELECTOR(kobjrt_interrupt);
KOBJRT_DEFINE_SELECTOR(kobjrt_interrupt_thread, KOBJRT_FAILS_WITH(IRQ_NONE));
KOBJRT_EXPORT_SELECTOR(kobjrt_interrupt_thread);
KOBJRT_DEFINE_SELECTOR(kobjrt_read32, KOBJRT_FAILS_WITH(U32_MAX));
KOBJRT_EXPORT_SELECTOR(kobjrt_read32);
KOBJRT_DEFINE_SELECTOR(kobjrt_write32);
KOBJRT_EXPORT_SELECTOR(kobjrt_write32);

KOBJRT_INIT(kobjrt_device)
{
	self->irq_flags = IRQF_SHARED;
	self->nr_attached = FIRST_LEVEL;
	self->nr_published = FIRST_LEVEL;
	init_waitqueue_head(&self->wait);
	raw_spin_lock_init(&self->works_lock);
	INIT_LIST_HEAD(&self->family);
	INIT_LIST_HEAD(&self->works);
	INIT_LIST_HEAD(&self->timers);
	return 0;
}

KOBJRT_DESTROY(kobjrt_device)
{
	/* Unbind has done this, unless it is a test's object that was never bound. */
	kobjrt_sources_stop(self);
	kfree(self->chardev);
	put_device(self->dev);
}

KOBJRT_METHOD(kobjrt_device, kobjrt_cancel)
{
	kobjrt_wake(self);
}

KOBJRT_METHOD(kobjrt_device, kobjrt_read32, unsigned int offset)
{
	return ioread32(self->regs + offset);
}

KOBJRT_METHOD(kobjrt_device, kobjrt_write32, unsigned int offset, u32 value)
{
	iowrite32(value, self->regs + offset);
}

int __kobjrt_wait_register(struct kobjrt_device *device, unsigned int offset, u32 mask, u32 value,
			   unsigned long timeout)
{
	u32 seen = U32_MAX;
	int err;

	err = kobjrt_wait_timeout(device, ({
		seen = kobjrt_send(device, kobjrt_read32, offset);
		seen == U32_MAX || (seen & mask) == value;
	}), timeout);
	return seen == U32_MAX ? -ENODEV : err;
}
EXPORT_SYMBOL_GPL(__kobjrt_wait_register);

KOBJRT_DEFINE_CLASS(kobjrt_device, kobjrt_revocable, KOBJRT_ABSTRACT, KOBJRT_HAS_INIT,
		    KOBJRT_HAS_DESTROY,
		    KOBJRT_METHODS(kobjrt_cancel, kobjrt_read32, kobjrt_write32));
KOBJRT_EXPORT_CLASS(kobjrt_device);

KOBJRT_DEFINE_BUNDLE(device_bundle, kobjrt_device, kobjrt_attach, kobjrt_publish, kobjrt_unpublish,
		     kobjrt_quiesce, kobjrt_detach, kobjrt_suspend, kobjrt_resume, kobjrt_interrupt,
		     kobjrt_interrupt_thread, kobjrt_chardev);

/* After a failure, as at exit, the caller unregisters the bundles. */
int kobjrt_bridge_init(void)
{
	return kobjrt_register(&device_bundle) ?: kobjrt_sysfs_init() ?: kobjrt_platform_init() ?:
	       (IS_ENABLED(CONFIG_PCI) ? kobjrt_pci_init() : 0) ?: kobjrt_chardevs_init();
}

void kobjrt_bridge_exit(void)
{
	kobjrt_chardevs_exit();
}
