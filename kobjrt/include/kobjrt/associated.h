/* SPDX-License-Identifier: GPL-2.0 */
/* Associated objects: state kept on an object by code that cannot add a member to it. */
#ifndef _KOBJRT_ASSOCIATED_H
#define _KOBJRT_ASSOCIATED_H

#include <kobjrt/class.h>

struct kobjrt_key {
	const char *name;
	struct module *owner;
};

/**
 * KOBJRT_DEFINE_KEY() - define a key for associated objects, private to this file
 * @key: its name
 * @cls: the class of the values
 *
 * The values are released when the key's module unloads, if not before.
 */
#define KOBJRT_DEFINE_KEY(key, cls)						\
	typedef struct cls __kobjrt_keyed_##key;				\
	static const struct kobjrt_key kobjrt_key_##key = { #key, THIS_MODULE }

int __kobjrt_associate(struct kobjrt_object *obj, const struct kobjrt_key *key,
		       struct kobjrt_object *value, bool replace);
void *__kobjrt_associated(struct kobjrt_object *obj, const struct kobjrt_key *key);
void *__kobjrt_associated_retain(struct kobjrt_object *obj, const struct kobjrt_key *key);

#define __kobjrt_associate_typed(obj, key, value, replace) ({			\
	__kobjrt_keyed_##key *__value = (value);				\
										\
	__kobjrt_associate(kobjrt_id(obj), &kobjrt_key_##key, kobjrt_id(__value), replace); \
})

/**
 * kobjrt_associate() - set an object's value for a key, releasing any old one
 * @obj: an instance
 * @key: the key's name
 * @value: an instance, which is retained, or NULL to remove the association
 *
 * Context: Process context. May sleep.
 * Return: 0 or a negative errno.
 */
#define kobjrt_associate(obj, key, value) __kobjrt_associate_typed(obj, key, value, true)

/**
 * kobjrt_associate_once() - set an object's value for a key, unless it has one
 * @obj: an instance
 * @key: the key's name
 * @value: an instance, which is retained if it is set
 *
 * Context: Process context. May sleep.
 * Return: 0 if @obj now has a value, whoever set it, or a negative errno.
 */
#define kobjrt_associate_once(obj, key, value) __kobjrt_associate_typed(obj, key, value, false)

/**
 * kobjrt_associated() - an object's value for a key, not retained
 * @obj: an object or NULL
 * @key: the key's name
 *
 * Context: Any context. Takes no lock.
 * Return: NULL, or a pointer that is good until the value is replaced.
 */
#define kobjrt_associated(obj, key) \
	((__kobjrt_keyed_##key *)__kobjrt_associated(kobjrt_id(obj), &kobjrt_key_##key))

/**
 * kobjrt_associated_retain() - retain an object's value, for a key that others may set
 * @obj: an object or NULL
 * @key: the key's name
 *
 * Context: Any context. Takes no lock.
 * Return: NULL, or the value, for the caller to release.
 */
#define kobjrt_associated_retain(obj, key) \
	((__kobjrt_keyed_##key *)__kobjrt_associated_retain(kobjrt_id(obj), &kobjrt_key_##key))

#endif
