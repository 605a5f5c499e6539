/* SPDX-License-Identifier: GPL-2.0 */
/* Properties: integer and bool values of an object, with accessors that are methods. */
#ifndef _KOBJRT_PROPERTY_H
#define _KOBJRT_PROPERTY_H

#include <linux/overflow.h>
#include <kobjrt/class.h>

/*
 * Made by KOBJRT_DEFINE_PROPERTY(). @name, @type and @writable may be read.
 * @get and @set send the accessors, with the value widened as C would.
 */
struct kobjrt_property {
	const char *name;
	char type;
	bool writable;
	bool is_signed;
	u8 size;
	struct kobjrt_selector *getter;
	int (*get)(struct kobjrt_object *obj, u64 *value);
	int (*set)(struct kobjrt_object *obj, u64 value);
};

/**
 * KOBJRT_DECLARE_PROPERTY() - declare a property and its accessors' selectors
 * @owner: the class or category
 * @type: bool or an integer type
 * @name: the property's name
 *
 * The selectors are int @owner_get_@name(@type *) and int @owner_set_@name(@type).
 * Both may sleep, and a subclass overrides them as any others.
 */
#define KOBJRT_DECLARE_PROPERTY(owner, type, name)				\
	__kobjrt_assert(!__kobjrt_is_pointer(__kobjrt_lvalue(type)) &&		\
			!__kobjrt_is_aggregate(__kobjrt_lvalue(type)) && \
			sizeof(type) <= sizeof(u64), \
			"kobjrt: a property is a bool or an integer");		\
	typedef type __kobjrt_value_##owner##_##name;				\
	KOBJRT_DECLARE_SELECTOR(owner, int, owner##_get_##name, type *);	\
	KOBJRT_DECLARE_SELECTOR(owner, int, owner##_set_##name, type)

/**
 * KOBJRT_DEFINE_PROPERTY() - define a declared property, for KOBJRT_PROPERTIES()
 * @owner: the class or category
 * @name: the property's name
 * @...: options. KOBJRT_BACKED_BY(member) generates the accessors.
 *       KOBJRT_GETTER(fn), an int fn(self, type *), and KOBJRT_SETTER(fn), an
 *       int fn(self, type), take their place. KOBJRT_RANGE(min, max) makes the
 *       setter give -ERANGE for other values. With KOBJRT_READ_ONLY, or with
 *       nothing to set, it gives -EPERM.
 */
#define KOBJRT_DEFINE_PROPERTY(owner, name, ...)				\
	__KOBJRT_DEFINE_PROPERTY(owner, name, owner##_##name, owner##_get_##name, \
				 owner##_set_##name, ##__VA_ARGS__)

#define KOBJRT_BACKED_BY(member)	(__KOBJRT_BACKED_BY, member)
#define KOBJRT_GETTER(fn)		(__KOBJRT_GETTER, fn)
#define KOBJRT_SETTER(fn)		(__KOBJRT_SETTER, fn)
#define KOBJRT_RANGE(min, max)		(__KOBJRT_RANGE, min, max)
#define KOBJRT_READ_ONLY		(__KOBJRT_READ_ONLY, true)
#define KOBJRT_PROPERTIES(...)		(__KOBJRT_PROPERTIES, __VA_ARGS__)

/**
 * KOBJRT_EXPORT_PROPERTY() - let other modules send and override a property's accessors
 * @owner: the class or category
 * @name: the property's name
 */
#define KOBJRT_EXPORT_PROPERTY(owner, name)					\
	KOBJRT_EXPORT_SELECTOR(owner##_get_##name);				\
	KOBJRT_EXPORT_SELECTOR(owner##_set_##name)

int __kobjrt_get(struct kobjrt_object *obj, const char *name, char type, u64 *value);
int __kobjrt_set(struct kobjrt_object *obj, const char *name, char type, u64 value);
int __kobjrt_get_text(struct kobjrt_object *obj, const char *name, char *text, size_t size);
int __kobjrt_set_text(struct kobjrt_object *obj, const char *name, const char *text);

/**
 * kobjrt_get() - read a property by name
 * @obj: the object
 * @name: the property's name, as a string
 * @value: points to a variable of the property's type
 *
 * Context: Process context. May sleep.
 * Return: 0, -ENOENT, -EINVAL for another type, or the getter's errno.
 */
#define kobjrt_get(obj, name, value) ({						\
	u64 __wide;								\
	int __err = __kobjrt_get(kobjrt_id(obj), name, __kobjrt_encode(*(value)), &__wide); \
										\
	if (!__err)								\
		*(value) = __wide;						\
	__err;									\
})

/**
 * kobjrt_set() - write a property by name
 * @obj: the object
 * @name: the property's name, as a string
 * @value: true or false for a bool; for an integer, any integer whose value fits
 *
 * Context: Process context. May sleep.
 * Return: 0, -ENOENT, -EINVAL for another type, -ERANGE, -EPERM, or the setter's errno.
 */
#define kobjrt_set(obj, name, value) \
	__kobjrt_set(kobjrt_id(obj), name, __kobjrt_encode(value), (u64)(value))

/**
 * kobjrt_get_text() - read a property by name, as a decimal number and a newline
 * @obj: the object
 * @name: the property's name
 * @text: the buffer
 * @size: its size
 *
 * Context: Process context. May sleep.
 * Return: the text's length, or an errno as kobjrt_get().
 */
#define kobjrt_get_text(obj, name, text, size) __kobjrt_get_text(kobjrt_id(obj), name, text, size)

/**
 * kobjrt_set_text() - write a property by name, from text such as "0x10" or "Y\n"
 * @obj: the object
 * @name: the property's name
 * @text: the value
 *
 * Context: Process context. May sleep.
 * Return: as kobjrt_set().
 */
#define kobjrt_set_text(obj, name, text) __kobjrt_set_text(kobjrt_id(obj), name, text)

/* The rest of this file is how the definitions work. */

#define __KOBJRT_BACKED_BY(p, member)						\
	.offset = offsetof(__kobjrt_holder_##p, member) +			\
		__kobjrt_zero_if(__same_type(__kobjrt_lvalue(__kobjrt_holder_##p).member, \
					     __kobjrt_value_##p),		\
				 "kobjrt: " #member " does not have the type of the property"),
#define __KOBJRT_GETTER(p, fn)		.get = fn,
#define __KOBJRT_SETTER(p, fn)		.set = fn,
#define __KOBJRT_RANGE(p, low, high)	.ranged = true, .min = low, .max = high,
#define __KOBJRT_READ_ONLY(p, yes)	.read_only = yes,

/* What each option says of a property: 1 it can be read, 2 written, 4 must not be. */
#define __KOBJRT_ACCESS(c, i, option)	| __KOBJRT_ACCESS_ option
#define __KOBJRT_ACCESS_(expander, ...)	expander##_ACCESS
#define __KOBJRT_BACKED_BY_ACCESS	3
#define __KOBJRT_GETTER_ACCESS		1
#define __KOBJRT_SETTER_ACCESS		2
#define __KOBJRT_RANGE_ACCESS		0
#define __KOBJRT_READ_ONLY_ACCESS	4

#define __KOBJRT_PROPERTY_OF(owner, name) &kobjrt_property_##owner##_##name,
#define __KOBJRT_ACCESSORS_OF(owner, name) \
	__KOBJRT_METHOD_OF(owner, owner##_get_##name) __KOBJRT_METHOD_OF(owner, owner##_set_##name)
#define __KOBJRT_PROPERTIES(owner, ...)						\
	.members.properties = __KOBJRT_LIST(const struct kobjrt_property,	\
					    __KOBJRT_PROPERTY_OF, owner, __VA_ARGS__), \
	.members.methods[KOBJRT_ACCESSOR_LIST] =				\
		__KOBJRT_LIST(struct kobjrt_method, __KOBJRT_ACCESSORS_OF, owner, __VA_ARGS__),

/* The options are a constant, so each accessor folds to the one branch that applies. */
#define __KOBJRT_DEFINE_PROPERTY(owner, property, p, get_sel, set_sel, ...)	\
	typedef __kobjrt_self_##owner __kobjrt_holder_##p;			\
	enum { __kobjrt_access_##p = 0 __KOBJRT_MAP(__KOBJRT_ACCESS, , ##__VA_ARGS__) }; \
	__kobjrt_assert(__kobjrt_access_##p & 1,					\
			"kobjrt: " #property " needs KOBJRT_BACKED_BY() or KOBJRT_GETTER()"); \
	static const struct {							\
		int (*get)(__kobjrt_holder_##p *self, __kobjrt_value_##p *value); \
		int (*set)(__kobjrt_holder_##p *self, __kobjrt_value_##p value); \
		size_t offset;							\
		bool read_only, ranged;						\
		__kobjrt_value_##p min, max;					\
	} __kobjrt_options_##p = { __KOBJRT_OPTIONS(p, ##__VA_ARGS__) };	\
										\
	static int kobjrt_read_##p(struct kobjrt_object *obj, u64 *wide)	\
	{									\
		__kobjrt_value_##p value = 0;					\
		int err = kobjrt_send(obj, get_sel, &value);			\
										\
		*wide = value;							\
		return err;							\
	}									\
	static int kobjrt_write_##p(struct kobjrt_object *obj, u64 wide)	\
	{									\
		return kobjrt_send(obj, set_sel, wide);				\
	}									\
	static const struct kobjrt_property kobjrt_property_##p = {		\
		.name = #property,						\
		.type = __kobjrt_encode(__kobjrt_lvalue(__kobjrt_value_##p)),	\
		.writable = __kobjrt_access_##p == 3,				\
		.is_signed = is_signed_type(__kobjrt_value_##p),		\
		.size = sizeof(__kobjrt_value_##p),				\
		.getter = &kobjrt_def_##get_sel,				\
		.get = kobjrt_read_##p,						\
		.set = kobjrt_write_##p,					\
	};									\
										\
	KOBJRT_METHOD(owner, get_sel, __kobjrt_value_##p *value)		\
	{									\
		if (__kobjrt_options_##p.get)					\
			return __kobjrt_options_##p.get(self, value);		\
		*value = READ_ONCE(*__kobjrt_backing(p, self));			\
		return 0;							\
	}									\
	KOBJRT_METHOD(owner, set_sel, __kobjrt_value_##p value)			\
	{									\
		if (!kobjrt_property_##p.writable)				\
			return -EPERM;						\
		if (__kobjrt_options_##p.ranged &&				\
		    (value < __kobjrt_options_##p.min || value > __kobjrt_options_##p.max)) \
			return -ERANGE;						\
		if (__kobjrt_options_##p.set)					\
			return __kobjrt_options_##p.set(self, value);		\
		WRITE_ONCE(*__kobjrt_backing(p, self), value);			\
		return 0;							\
	}									\
	KOBJRT_DEFINE_SELECTOR(get_sel);					\
	KOBJRT_DEFINE_SELECTOR(set_sel, (__KOBJRT_FIELD, sets, &kobjrt_property_##p))

#define __kobjrt_backing(p, self) \
	((__kobjrt_value_##p *)((void *)(self) + __kobjrt_options_##p.offset))

#endif
