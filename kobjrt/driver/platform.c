// SPDX-License-Identifier: GPL-2.0
/* The class kobjrt_platform_device. */
#include <linux/property.h>
#include <kobjrt/platform.h>
#include "bridge.h"

KOBJRT_METHOD(kobjrt_platform_device, kobjrt_attach)
{
	struct platform_device *pdev = to_platform_device(kobjrt_dev(self));
	int irq = platform_get_irq_optional(pdev, 0);

	self->pdev = pdev;
	if (irq < 0 && irq != -ENXIO)
		return irq;
	self->super.irq = max(irq, 0);
	if (!platform_get_resource(pdev, IORESOURCE_MEM, 0))
		return 0;
	self->super.regs = devm_platform_ioremap_resource(pdev, 0);
	return PTR_ERR_OR_ZERO(self->super.regs);
}

KOBJRT_DEFINE_CLASS(kobjrt_platform_device, kobjrt_device, KOBJRT_ABSTRACT,
		    KOBJRT_METHODS(kobjrt_attach));
KOBJRT_EXPORT_CLASS(kobjrt_platform_device);
KOBJRT_DEFINE_BUNDLE(platform_bundle, kobjrt_platform_device);

int kobjrt_platform_init(void)
{
	return kobjrt_register(&platform_bundle);
}

/**
 * kobjrt_platform_probe() - kobjrt_device_probe(), with the class that its match names
 * @pdev: the device
 *
 * Context: A struct platform_driver's probe.
 * Return: 0 or a negative errno.
 */
int kobjrt_platform_probe(struct platform_device *pdev)
{
	const struct platform_device_id *id = platform_get_device_id(pdev);
	const struct kobjrt_class_ref *ref = device_get_match_data(&pdev->dev);

	if (!ref && id)
		ref = (void *)id->driver_data;
	return kobjrt_device_probe(&pdev->dev, ref ? __kobjrt_class_named(ref) : NULL);
}
EXPORT_SYMBOL_GPL(kobjrt_platform_probe);

/**
 * kobjrt_platform_remove() - kobjrt_device_remove(), for a platform device
 * @pdev: the device
 *
 * Context: A struct platform_driver's remove.
 */
void kobjrt_platform_remove(struct platform_device *pdev)
{
	kobjrt_device_remove(&pdev->dev);
}
EXPORT_SYMBOL_GPL(kobjrt_platform_remove);

/**
 * kobjrt_platform_shutdown() - kobjrt_device_shutdown(), for a platform device
 * @pdev: the device
 *
 * Context: A struct platform_driver's shutdown.
 */
void kobjrt_platform_shutdown(struct platform_device *pdev)
{
	kobjrt_device_shutdown(&pdev->dev);
}
EXPORT_SYMBOL_GPL(kobjrt_platform_shutdown);
