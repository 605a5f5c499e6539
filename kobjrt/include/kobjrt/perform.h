/* SPDX-License-Identifier: GPL-2.0 */
/* Sending a selector that is known only at run time, now or later. */
#ifndef _KOBJRT_PERFORM_H
#define _KOBJRT_PERFORM_H

#include <kobjrt/class.h>

int __kobjrt_perform(struct kobjrt_object *obj, struct kobjrt_selector *sel,
		     struct kobjrt_object *arg);
int __kobjrt_perform_after(struct kobjrt_object *obj, struct kobjrt_selector *sel,
			   struct kobjrt_object *arg, unsigned long delay, gfp_t gfp);
unsigned int __kobjrt_cancel_perform(struct kobjrt_object *obj, struct kobjrt_selector *sel);

/**
 * kobjrt_perform() - send a selector that takes no argument
 * @obj: the receiver, or NULL
 * @sel: a struct kobjrt_selector * that returns int or void
 *
 * Context: As kobjrt_send().
 * Return: what the send gave, 0 for a void method that ran, or -EINVAL for
 * another signature.
 */
#define kobjrt_perform(obj, sel) __kobjrt_perform(kobjrt_id(obj), sel, NULL)

/**
 * kobjrt_perform_with() - send a selector that takes one struct kobjrt_object *
 * @obj: the receiver, or NULL
 * @sel: a struct kobjrt_selector * that returns int or void
 * @arg: the argument
 *
 * Context: As kobjrt_send().
 * Return: as kobjrt_perform().
 */
#define kobjrt_perform_with(obj, sel, arg) __kobjrt_perform(kobjrt_id(obj), sel, kobjrt_id(arg))

/**
 * kobjrt_perform_after() - perform a selector later, on a workqueue
 * @obj: the receiver
 * @sel: as for kobjrt_perform() or kobjrt_perform_with()
 * @arg: a struct kobjrt_object *, or NULL
 * @delay: in jiffies
 * @gfp: allocation flags
 *
 * @obj and @arg are retained until then. It is cancelled when @obj is revoked,
 * or when the module of @sel or of either's class unloads.
 *
 * Context: As @gfp allows.
 * Return: 0, -EINVAL, -ENODEV or -ENOMEM.
 */
#define kobjrt_perform_after(obj, sel, arg, delay, gfp) \
	__kobjrt_perform_after(kobjrt_id(obj), sel, arg, delay, gfp)

/**
 * kobjrt_cancel_perform() - cancel delayed performs that have not begun
 * @obj: their receiver
 * @sel: their selector, or NULL for all
 *
 * Context: Any context but NMI; not hard IRQ on PREEMPT_RT.
 * Return: how many were cancelled.
 */
#define kobjrt_cancel_perform(obj, sel) __kobjrt_cancel_perform(kobjrt_id(obj), sel)

#endif
