/* SPDX-License-Identifier: GPL-2.0 */
#include <kobjrt/pci.h>

struct edu {
	struct kobjrt_pci_device super;
	struct mutex lock;	/* for the hardware, and all below */
	u32 factorial;
	void *buffer;
	dma_addr_t dma;
	u32 length, unread;	/* of the last write */
};

KOBJRT_DECLARE_CLASS(edu);
KOBJRT_DECLARE_PROPERTY(edu, u32, factorial);
