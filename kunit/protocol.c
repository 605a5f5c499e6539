// SPDX-License-Identifier: GPL-2.0
/* Protocols. */
#include "common.h"

TEST_SELECTOR(kobjrt_object, int, get);
TEST_SELECTOR(kobjrt_object, int, put);
TEST_SELECTOR(kobjrt_object, int, peek);
TEST_SELECTOR(kobjrt_class, int, capacity);
TEST_SELECTOR(kobjrt_class, int, vendor);

KOBJRT_DECLARE_PROTOCOL(source);
KOBJRT_DECLARE_PROTOCOL(channel);
KOBJRT_DECLARE_PROTOCOL(unrelated);
KOBJRT_DEFINE_PROTOCOL(source, KOBJRT_REQUIRES(get), KOBJRT_ALLOWS(peek));
KOBJRT_DEFINE_PROTOCOL(channel, KOBJRT_PROTOCOLS(source), KOBJRT_REQUIRES(put),
		       KOBJRT_CLASS_REQUIRES(capacity), KOBJRT_CLASS_ALLOWS(vendor));
KOBJRT_DEFINE_PROTOCOL(unrelated);

TEST_CLASS(promise, kobjrt_object);
TEST_CLASS(kept, promise);
TEST_CLASS(heir, kept);
TEST_CLASS(no_get, promise);
TEST_CLASS(no_capacity, promise);
TEST_CLASS(reneger, kept);

RETURNS(promise, put, 0);
KOBJRT_DEFINE_CLASS(promise, kobjrt_object, KOBJRT_ABSTRACT, KOBJRT_PROTOCOLS(channel),
		    KOBJRT_METHODS(put));
RETURNS(kept, get, 0);
KOBJRT_CONSTANT(kept, capacity, 1);
KOBJRT_DEFINE_CLASS(kept, promise, KOBJRT_METHODS(get), KOBJRT_CLASS_METHODS(capacity));
KOBJRT_DEFINE_CLASS(heir, kept);
KOBJRT_CONSTANT(no_get, capacity, 1);
KOBJRT_DEFINE_CLASS(no_get, promise, KOBJRT_CLASS_METHODS(capacity));
RETURNS(no_capacity, get, 0);
KOBJRT_DEFINE_CLASS(no_capacity, promise, KOBJRT_METHODS(get));
KOBJRT_DEFINE_CLASS(reneger, kept, KOBJRT_WITHDRAWS(put));

KOBJRT_DEFINE_BUNDLE(no_get_bundle, no_get);
KOBJRT_DEFINE_BUNDLE(no_capacity_bundle, no_capacity);
KOBJRT_DEFINE_BUNDLE(reneger_bundle, reneger);

static int count_protocol(const struct kobjrt_protocol *protocol, void *count)
{
	++*(int *)count;
	return 0;
}

static void conformance_is_inherited(struct kunit *test)
{
	struct heir *heir = kobjrt_kunit_new(test, heir);
	int count = 0;

	EXPECT(kobjrt_conforms_to(heir, kobjrt_protocol(channel)));
	EXPECT(kobjrt_conforms_to(heir, kobjrt_protocol(source)));
	EXPECT(kobjrt_conforms_to(kobjrt_class(heir), kobjrt_protocol(source)));
	EXPECT(!kobjrt_conforms_to(heir, kobjrt_protocol(unrelated)));
	EXPECT(!kobjrt_conforms_to(kobjrt_class(kobjrt_object), kobjrt_protocol(source)));
	kobjrt_for_each_protocol(kobjrt_class(heir), count_protocol, &count);
	EXPECT_EQ(count, 2);
}

static void lists_its_selectors(struct kunit *test)
{
	EXPECT(kobjrt_protocol_has(kobjrt_protocol(channel), kobjrt_selector(peek)));
	EXPECT(kobjrt_protocol_has(kobjrt_protocol(channel), kobjrt_selector(vendor)));
	EXPECT(!kobjrt_protocol_has(kobjrt_protocol(source), kobjrt_selector(put)));
}

IMP_RETURNS(late_get, promise, get, 0);
IMP_RETURNS(late_capacity, kobjrt_class, capacity, 1);

static void required_methods_are_checked(struct kunit *test)
{
	struct kobjrt_class *cls = class_for_case(test, kobjrt_class(promise), "late");

	EXPECT_EQ(kobjrt_register(&no_get_bundle), -EINVAL);
	EXPECT_EQ(kobjrt_register(&no_capacity_bundle), -EINVAL);
	EXPECT_EQ(kobjrt_register(&reneger_bundle), -EINVAL);

	EXPECT_EQ(kobjrt_class_register(cls), -EINVAL);
	ASSERT_OK(kobjrt_class_add_method(cls, kobjrt_imp(late_get)));
	ASSERT_OK(kobjrt_class_add_method(kobjrt_class_of(cls), kobjrt_imp(late_capacity)));
	EXPECT_EQ(kobjrt_class_register(cls), 0);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(conformance_is_inherited),
	KUNIT_CASE(lists_its_selectors),
	KUNIT_CASE(required_methods_are_checked),
	{}
};

TEST_SUITE("protocol", cases, promise, kept, heir, unrelated);
