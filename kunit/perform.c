// SPDX-License-Identifier: GPL-2.0
/* Performing a selector. */
#include "common.h"

TEST_CLASS(actor, kobjrt_revocable);
TEST_CLASS(prop, kobjrt_object);
TEST_CLASS(visitor, actor);
TEST_SELECTOR(actor, int, line);
TEST_SELECTOR(actor, void, bow);
TEST_SELECTOR(actor, int, hold, struct kobjrt_object *);
TEST_SELECTOR(actor, int, count, int);

static DECLARE_COMPLETION(performed);

RETURNS(actor, line, 7);

KOBJRT_METHOD(actor, bow)
{
	tell("bow");
}

KOBJRT_METHOD(actor, hold, struct kobjrt_object *obj)
{
	tell(obj ? kobjrt_class_name(kobjrt_class_of(obj)) : "nothing");
	complete(&performed);
	return 3;
}

KOBJRT_DEFINE_CLASS(actor, kobjrt_revocable, KOBJRT_METHODS(line, bow, hold));
KOBJRT_DEFINE_CLASS(prop, kobjrt_object);
KOBJRT_DEFINE_CLASS(visitor, actor);
KOBJRT_DEFINE_BUNDLE(visitor_bundle, visitor);

#define LATER(obj, sel, arg, delay) \
	kobjrt_perform_after(obj, kobjrt_selector(sel), arg, delay, GFP_KERNEL)

static void at_once(struct kunit *test)
{
	struct actor *actor = kobjrt_kunit_new(test, actor), *none = NULL;
	struct prop *prop = kobjrt_kunit_new(test, prop);

	EXPECT_EQ(kobjrt_perform(actor, kobjrt_selector_get("line")), 7);
	EXPECT_EQ(kobjrt_perform(actor, kobjrt_selector(bow)), 0);
	EXPECT_EQ(kobjrt_perform_with(actor, kobjrt_selector(hold), prop), 3);
	EXPECT_STORY("bow prop");
	EXPECT_EQ(kobjrt_perform(none, kobjrt_selector(bow)), -ENODEV);
	EXPECT_EQ(kobjrt_perform(prop, kobjrt_selector(bow)), -EOPNOTSUPP);
	EXPECT_EQ(kobjrt_perform(actor, kobjrt_selector(count)), -EINVAL);
	EXPECT_EQ(kobjrt_perform_with(actor, kobjrt_selector(line), prop), -EINVAL);
	EXPECT_EQ(kobjrt_perform(actor, kobjrt_selector_get("no_such")), -ENOENT);
}

static void keeps_receiver_and_argument(struct kunit *test)
{
	struct actor *actor = kobjrt_new(actor, GFP_KERNEL);
	struct prop *prop = kobjrt_new(prop, GFP_KERNEL);
	unsigned long start = jiffies;

	reinit_completion(&performed);
	ASSERT_OK(LATER(actor, hold, kobjrt_id(prop), HZ / 10));
	kobjrt_release(actor);
	kobjrt_release(prop);
	wait_for_completion(&performed);
	EXPECT(time_after_eq(jiffies, start + HZ / 10));
	EXPECT_STORY("prop");
	for (int i = 0; i < 500 && kobjrt_instance_count(kobjrt_class(actor)); i++)
		msleep(20);
	EXPECT_EQ(kobjrt_instance_count(kobjrt_class(actor)), 0);
	EXPECT_EQ(kobjrt_instance_count(kobjrt_class(prop)), 0);
}

static void can_be_cancelled(struct kunit *test)
{
	struct actor *actor = kobjrt_kunit_new(test, actor), *other = kobjrt_kunit_new(test, actor);

	ASSERT_OK(LATER(actor, bow, NULL, 600 * HZ) ?: LATER(other, bow, NULL, 600 * HZ) ?:
		  LATER(actor, bow, NULL, 600 * HZ) ?: LATER(actor, line, NULL, 600 * HZ));
	EXPECT_EQ(kobjrt_cancel_perform(actor, kobjrt_selector(bow)), 2);
	EXPECT_EQ(kobjrt_cancel_perform(actor, NULL), 1);
	EXPECT_EQ(refcount_read(&kobjrt_id(actor)->refs), 1);

	kobjrt_revoke(other);
	EXPECT_EQ(refcount_read(&kobjrt_id(other)->refs), 1);
	EXPECT_EQ(LATER(other, bow, NULL, 0), -ENODEV);
	EXPECT_STORY("");
}

static void unregistering_cancels(struct kunit *test)
{
	struct actor *actor = kobjrt_kunit_new(test, actor);
	struct visitor *visitor;

	ASSERT_OK(kobjrt_register(&visitor_bundle));
	visitor = kobjrt_new(visitor, GFP_KERNEL);
	ASSERT_OK(LATER(visitor, bow, NULL, 600 * HZ) ?:
		  LATER(actor, hold, kobjrt_id(visitor), 600 * HZ) ?:
		  LATER(actor, line, NULL, 600 * HZ));
	kobjrt_release(visitor);
	ASSERT_OK(kobjrt_unregister(&visitor_bundle));
	EXPECT_EQ(kobjrt_cancel_perform(actor, NULL), 1);
	EXPECT_STORY("");
}

static struct kunit_case cases[] = {
	KUNIT_CASE(at_once),
	KUNIT_CASE(keeps_receiver_and_argument),
	KUNIT_CASE(can_be_cancelled),
	KUNIT_CASE(unregistering_cancels),
	{}
};

TEST_SUITE("perform", cases, actor, prop);
