// SPDX-License-Identifier: GPL-2.0
/* Weak references, associated objects, ivars, and the order of teardown. */
#include "common.h"

TEST_CLASS(tag, kobjrt_object, const char *word;);
TEST_CLASS(owner, kobjrt_object, struct tag *strong; struct kobjrt_weak weak; u16 count;
	   char text[4];);
TEST_CLASS(new_owner, owner);
KOBJRT_DEFINE_KEY(label, tag);
KOBJRT_DEFINE_KEY(other_label, tag);

static struct kobjrt_weak watcher, late;

KOBJRT_DESTROY(tag)
{
	tell(self->word);
}

KOBJRT_DEFINE_CLASS(tag, kobjrt_object, KOBJRT_HAS_DESTROY);

KOBJRT_DESTROY(owner)
{
	kobjrt_weak_store(&late, self);
	tell("owner");
	if (kobjrt_weak_load(&watcher) || rcu_access_pointer(late.target))
		tell("resurrected");
	if (self->strong && kobjrt_associated(self, label) && rcu_access_pointer(watcher.target))
		tell("still-whole");
}

KOBJRT_DEFINE_CLASS(owner, kobjrt_object, KOBJRT_HAS_DESTROY,
		    KOBJRT_IVARS(KOBJRT_STRONG(strong), KOBJRT_WEAK(weak), KOBJRT_PLAIN(count),
				 KOBJRT_PLAIN(text)));
KOBJRT_DEFINE_CLASS(new_owner, owner);

static struct tag *new_tag(const char *word)
{
	struct tag *tag = kobjrt_new(tag, GFP_KERNEL);

	tag->word = word;
	return tag;
}

static void label_with(struct kunit *test, struct owner *owner, const char *word)
{
	struct tag *tag __kobjrt_autorelease = new_tag(word);

	ASSERT_OK(kobjrt_associate(owner, label, tag));
}

static void load_retains_or_gives_null(struct kunit *test)
{
	struct kobjrt_object *obj = kobjrt_new(kobjrt_object, GFP_KERNEL);
	struct kobjrt_weak slots[50] = {};

	EXPECT_SAME(kobjrt_weak_load(&slots[0]), NULL);
	for (int i = 0; i < ARRAY_SIZE(slots); i++)
		kobjrt_weak_store(&slots[i], obj);
	EXPECT_EQ(refcount_read(&obj->refs), 1);
	EXPECT_SAME(kobjrt_weak_load(&slots[7]), obj);
	EXPECT_EQ(refcount_read(&obj->refs), 2);
	kobjrt_release(obj);
	kobjrt_release_sync(obj);
	for (int i = 0; i < ARRAY_SIZE(slots); i++)
		EXPECT_SAME(kobjrt_weak_load(&slots[i]), NULL);
}

static void a_slot_that_moved_on_is_left_alone(struct kunit *test)
{
	struct tag *old = new_tag("old"), *new = kobjrt_kunit_hold(test, new_tag("new"));
	struct kobjrt_weak destroyed = {}, moved = {};

	kobjrt_weak_store(&destroyed, old);
	kobjrt_weak_store(&moved, old);
	kobjrt_weak_store(&moved, new);
	kobjrt_weak_destroy(&destroyed);
	memset(&destroyed, 0x5a, sizeof(destroyed));
	kobjrt_release_sync(old);
	EXPECT(!memchr_inv(&destroyed, 0x5a, sizeof(destroyed)));
	EXPECT_SAME(kobjrt_kunit_hold(test, kobjrt_weak_load(&moved)), new);
	kobjrt_weak_destroy(&moved);
}

static void teardown_order(struct kunit *test)
{
	struct owner *owner = kobjrt_new(owner, GFP_KERNEL);
	struct tag *watched = new_tag("watched");

	owner->strong = new_tag("strong");
	label_with(test, owner, "associated");
	kobjrt_weak_store(&owner->weak, watched);
	kobjrt_weak_store(&watcher, owner);
	kobjrt_release_sync(owner);
	EXPECT_SAME(rcu_access_pointer(watcher.target), NULL);
	kobjrt_flush();
	EXPECT_STORY("owner still-whole strong associated");
	/* KASAN objects if this clears the slot inside the freed owner. */
	kobjrt_release_sync(watched);
}

static void associations(struct kunit *test)
{
	struct owner *owner = kobjrt_kunit_new(test, owner), *other = kobjrt_kunit_new(test, owner);
	struct tag *spare = kobjrt_kunit_hold(test, new_tag("spare")), *held;

	label_with(test, owner, "one");
	EXPECT_SAME(kobjrt_associated(owner, other_label), NULL);
	EXPECT_SAME(kobjrt_associated(other, label), NULL);
	ASSERT_OK(kobjrt_associate_once(owner, label, spare));
	held = kobjrt_associated_retain(owner, label);
	KUNIT_EXPECT_STREQ(test, held->word, "one");
	label_with(test, owner, "two");
	kobjrt_flush();
	EXPECT_STORY("");
	kobjrt_release_sync(held);
	EXPECT_STORY("one");

	ASSERT_OK(kobjrt_set_class(owner, kobjrt_class(new_owner)));
	KUNIT_EXPECT_STREQ(test, kobjrt_associated(owner, label)->word, "two");
	ASSERT_OK(kobjrt_associate(owner, label, NULL));
	kobjrt_flush();
	EXPECT_STORY("two");
	EXPECT_EQ(kobjrt_associate(kobjrt_class(owner), label, spare), -EINVAL);
}

static int tell_ivar(const struct kobjrt_ivar *ivar, void *unused)
{
	tell((char []){ ivar->type, 0 });
	tell(ivar->name);
	return 0;
}

static void ivars_are_listed(struct kunit *test)
{
	const struct kobjrt_ivar *ivar = kobjrt_find_ivar(kobjrt_class(new_owner), "count");

	KUNIT_ASSERT_NOT_NULL(test, ivar);
	EXPECT(ivar->offset == offsetof(struct owner, count) && ivar->size == 2);
	EXPECT_SAME(kobjrt_find_ivar(kobjrt_class(kobjrt_object), "count"), NULL);
	kobjrt_for_each_ivar(kobjrt_class(new_owner), tell_ivar, NULL);
	EXPECT_STORY("@ strong @ weak S count [ text");
}

static struct kunit_case cases[] = {
	KUNIT_CASE(load_retains_or_gives_null),
	KUNIT_CASE(a_slot_that_moved_on_is_left_alone),
	KUNIT_CASE(teardown_order),
	KUNIT_CASE(associations),
	KUNIT_CASE(ivars_are_listed),
	{}
};

TEST_SUITE("weak", cases, tag, owner, new_owner);
