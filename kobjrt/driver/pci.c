// SPDX-License-Identifier: GPL-2.0
/* The class kobjrt_pci_device. All that it takes is devres, and goes after the last detach. */
#include <kobjrt/pci.h>
#include "bridge.h"

void __iomem *__kobjrt_pci_map(struct kobjrt_pci_device *device, int bar)
{
	struct pci_dev *pdev = device->pdev;
	int err;

	if (!bar && device->super.regs)
		return device->super.regs;
	if (bar < 0 || bar >= PCI_STD_NUM_BARS || !pci_resource_len(pdev, bar))
		return IOMEM_ERR_PTR(dev_err_probe(&pdev->dev, -ENXIO, "it has no BAR %d\n", bar));
	err = pcim_iomap_regions(pdev, BIT(bar), dev_driver_string(&pdev->dev));
	return err ? IOMEM_ERR_PTR(err) : pcim_iomap_table(pdev)[bar];
}
EXPORT_SYMBOL_GPL(__kobjrt_pci_map);

KOBJRT_METHOD(kobjrt_pci_device, kobjrt_attach)
{
	struct pci_dev *pdev = to_pci_dev(kobjrt_dev(self));
	void __iomem *regs;
	int err;

	self->pdev = pdev;
	err = pcim_enable_device(pdev);
	if (err)
		return err;
	regs = pci_resource_len(pdev, 0) ? kobjrt_pci_map(self, 0) : NULL;
	if (IS_ERR(regs))
		return PTR_ERR(regs);
	self->super.regs = regs;

	/* A child may want the IRQ, and a vector that nobody requests costs nothing. */
	err = pci_alloc_irq_vectors(pdev, 1, 1, PCI_IRQ_ALL_TYPES);
	if (err < 0 && kobjrt_wants_irq(&self->super))
		return dev_err_probe(&pdev->dev, err, "no interrupt vector\n");
	self->super.irq = err < 0 ? 0 : pci_irq_vector(pdev, 0);
	pci_set_master(pdev);
	return 0;
}

/* Whatever the levels above have forgotten, it cannot write to memory or hold a shared line. */
KOBJRT_METHOD(kobjrt_pci_device, kobjrt_quiesce)
{
	pci_clear_master(self->pdev);
	pci_intx(self->pdev, 0);
}

KOBJRT_DEFINE_CLASS(kobjrt_pci_device, kobjrt_device, KOBJRT_ABSTRACT,
		    KOBJRT_METHODS(kobjrt_attach, kobjrt_quiesce));
KOBJRT_EXPORT_CLASS(kobjrt_pci_device);
KOBJRT_DEFINE_BUNDLE(pci_bundle, kobjrt_pci_device);

int kobjrt_pci_init(void)
{
	return kobjrt_register(&pci_bundle);
}

/**
 * kobjrt_pci_probe() - kobjrt_device_probe(), with the class that an id names
 * @pdev: the device
 * @id: from a table of KOBJRT_PCI_DEVICE(); that of driver_override names no class
 *
 * Context: A struct pci_driver's probe.
 * Return: 0 or a negative errno.
 */
int kobjrt_pci_probe(struct pci_dev *pdev, const struct pci_device_id *id)
{
	struct kobjrt_class_ref *ref = (void *)id->driver_data;

	return kobjrt_device_probe(&pdev->dev, ref ? __kobjrt_class_named(ref) : NULL);
}
EXPORT_SYMBOL_GPL(kobjrt_pci_probe);

/**
 * kobjrt_pci_remove() - kobjrt_device_remove(), for a PCI device
 * @pdev: the device
 *
 * Context: A struct pci_driver's remove.
 */
void kobjrt_pci_remove(struct pci_dev *pdev)
{
	kobjrt_device_remove(&pdev->dev);
}
EXPORT_SYMBOL_GPL(kobjrt_pci_remove);

/**
 * kobjrt_pci_shutdown() - kobjrt_device_shutdown(), for a PCI device
 * @pdev: the device
 *
 * Context: A struct pci_driver's shutdown.
 */
void kobjrt_pci_shutdown(struct pci_dev *pdev)
{
	kobjrt_device_shutdown(&pdev->dev);
}
EXPORT_SYMBOL_GPL(kobjrt_pci_shutdown);
