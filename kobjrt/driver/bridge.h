/* SPDX-License-Identifier: GPL-2.0 */
/* What the bridge's files share. */
#ifndef _KOBJRT_BRIDGE_H
#define _KOBJRT_BRIDGE_H

#include <kobjrt/chardev.h>
#include "../internal.h"

/* The bound object first, then its children in the order they were added, even meanwhile */
#define for_each_member(member, head)						\
	for ((member) = (head); (member);					\
	     (member) = list_is_last(&(member)->family, &(head)->family) ? NULL :	\
			list_next_entry(member, family))

#define for_each_member_reverse(member, head)					\
	for ((member) = list_prev_entry(head, family); (member);		\
	     (member) = (member) == (head) ? NULL : list_prev_entry(member, family))

/* Levels above this are the runtime's, and have no part in a device's life. */
#define FIRST_LEVEL 2

static inline struct kobjrt_device *kobjrt_head_of(struct kobjrt_device *device)
{
	return container_of(device->super.parent ?: &device->super, struct kobjrt_device, super);
}

static inline bool kobjrt_step_fails(struct kobjrt_device *device, const char *step)
{
	return kobjrt_should_fail(kobjrt_id(device), step);
}

int kobjrt_bridge_init(void);
void kobjrt_bridge_exit(void);
int kobjrt_pci_init(void);
int kobjrt_platform_init(void);

/* lifecycle.c */
int kobjrt_levels_up(struct kobjrt_device *device, struct kobjrt_selector *sel, u8 *level, u8 end);
int kobjrt_levels_down(struct kobjrt_device *device, struct kobjrt_selector *sel, u8 *level);

/* events.c */
bool kobjrt_wants_irq(struct kobjrt_device *device);
int kobjrt_irq_request(struct kobjrt_device *device);
void kobjrt_irq_free(struct kobjrt_device *device);
void kobjrt_sources_stop(struct kobjrt_device *device);

/* sysfs.c */
int kobjrt_sysfs_init(void);
int kobjrt_sysfs_add(struct kobjrt_device *device, unsigned int nth);
void kobjrt_sysfs_remove(struct kobjrt_device *device);

/* chardev.c */
int kobjrt_chardevs_init(void);
void kobjrt_chardevs_exit(void);
int kobjrt_chardev_add(struct kobjrt_device *device);
void kobjrt_chardev_hide(struct kobjrt_device *device);
void kobjrt_chardev_close_all(struct kobjrt_device *device);

#endif
