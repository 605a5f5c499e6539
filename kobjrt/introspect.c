// SPDX-License-Identifier: GPL-2.0
/*
 * Iteration. Each callback runs under the runtime's lock, which is what keeps
 * its item there. It may sleep, but of the runtime it may call only what is
 * safe in any context. A result other than 0 ends the walk and is returned.
 */
#include "internal.h"

/**
 * kobjrt_for_each_class() - call a function for every registered class, superclasses first
 * @fn: runs under the runtime's lock, so it calls nothing of the runtime's that may sleep
 * @data: passed to @fn
 *
 * Context: Process context. May sleep.
 * Return: the first result of @fn that is not 0, or 0.
 */
int kobjrt_for_each_class(int (*fn)(struct kobjrt_class *cls, void *data), void *data)
{
	struct kobjrt_realized *realized;
	int result = 0;

	guard(kobjrt)();
	kobjrt_for_each_in_tree(realized, kobjrt_root)
		if (!kobjrt_flagged(realized, KOBJRT_CLASS_UNREADY | KOBJRT_CLASS_DYING))
			result = result ?: fn(realized->side, data);
	return result;
}
EXPORT_SYMBOL_GPL(kobjrt_for_each_class);

/**
 * kobjrt_for_each_method() - call a function for each method that a class responds with
 * @cls: a class, or a metaclass for class methods
 * @fn: as for kobjrt_for_each_class(); it gets inherited methods too
 * @data: passed to @fn
 *
 * Context: Process context. May sleep.
 * Return: the first result of @fn that is not 0, or 0.
 */
int kobjrt_for_each_method(struct kobjrt_class *cls,
			   int (*fn)(const struct kobjrt_method *method, void *data), void *data)
{
	const struct kobjrt_bucket *bucket;
	int result = 0;

	guard(kobjrt)();
	kobjrt_for_each_bucket(bucket, kobjrt_protected(cls->cache)) {
		struct kobjrt_selector *sel = kobjrt_bucket_selector(bucket);
		struct kobjrt_class *supplier = cls;

		if (!sel->is_protocol)
			result = result ?: fn(kobjrt_find_method(&supplier, NULL, sel), data);
	}
	return result;
}
EXPORT_SYMBOL_GPL(kobjrt_for_each_method);

/**
 * kobjrt_for_each_protocol() - call a function for each protocol that a class conforms to
 * @cls: the class
 * @fn: as for kobjrt_for_each_class()
 * @data: passed to @fn
 *
 * Context: Process context. May sleep.
 * Return: the first result of @fn that is not 0, or 0.
 */
int kobjrt_for_each_protocol(struct kobjrt_class *cls,
			     int (*fn)(const struct kobjrt_protocol *protocol, void *data),
			     void *data)
{
	const struct kobjrt_bucket *bucket;
	int result = 0;

	guard(kobjrt)();
	kobjrt_for_each_bucket(bucket, kobjrt_protected(cls->cache))
		if (kobjrt_bucket_selector(bucket)->is_protocol)
			result = result ?: fn(bucket->imp, data);
	return result;
}
EXPORT_SYMBOL_GPL(kobjrt_for_each_protocol);

/**
 * kobjrt_for_each_ivar() - call a function for each listed ivar, superclasses' first
 * @cls: the class
 * @fn: as for kobjrt_for_each_class()
 * @data: passed to @fn
 *
 * Context: Process context. May sleep.
 * Return: the first result of @fn that is not 0, or 0.
 */
int kobjrt_for_each_ivar(struct kobjrt_class *cls,
			 int (*fn)(const struct kobjrt_ivar *ivar, void *data), void *data)
{
	guard(kobjrt)();
	return kobjrt_is_metaclass(cls) ? 0 : kobjrt_ivars_walk(cls, fn, data);
}
EXPORT_SYMBOL_GPL(kobjrt_for_each_ivar);

int kobjrt_ivars_walk(struct kobjrt_class *cls,
		      int (*fn)(const struct kobjrt_ivar *ivar, void *data), void *data)
{
	int result = 0;

	for (unsigned int depth = 0; depth <= cls->depth; depth++) {
		const struct kobjrt_realized *level = kobjrt_realized_at(cls->ancestors[depth]);

		for (unsigned int i = 0; i < level->nr_ivars; i++)
			result = result ?: fn(&level->ivars[i], data);
	}
	return result;
}

/* Every property has its setter in the cache; one that another's name hides is skipped. */
int kobjrt_properties_walk(struct kobjrt_class *cls,
			   int (*fn)(const struct kobjrt_property *property, void *data),
			   void *data)
{
	const struct kobjrt_bucket *bucket;
	struct kobjrt_unit *unit;
	int result = 0;

	kobjrt_for_each_bucket(bucket, kobjrt_protected(cls->cache)) {
		const struct kobjrt_property *property = kobjrt_bucket_selector(bucket)->sets;

		if (property &&
		    property == kobjrt_property_find(kobjrt_realized(cls), property->name, &unit))
			result = result ?: fn(property, data);
	}
	return result;
}

/**
 * kobjrt_for_each_property() - call a function for each property of a class's instances
 * @cls: the class
 * @fn: as for kobjrt_for_each_class(); it gets superclasses' and categories' too
 * @data: passed to @fn
 *
 * Context: Process context. May sleep.
 * Return: the first result of @fn that is not 0, or 0.
 */
int kobjrt_for_each_property(struct kobjrt_class *cls,
			     int (*fn)(const struct kobjrt_property *property, void *data),
			     void *data)
{
	guard(kobjrt)();
	return kobjrt_properties_walk(cls, fn, data);
}
EXPORT_SYMBOL_GPL(kobjrt_for_each_property);
