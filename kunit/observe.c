// SPDX-License-Identifier: GPL-2.0
/* Observers, and overrides on one instance. */
#include "common.h"

TEST_CLASS(dial, kobjrt_revocable, int level; bool on;);
TEST_CLASS(big_dial, dial);
TEST_CLASS(breaker, kobjrt_object);
TEST_CLASS(quitter, kobjrt_object, atomic_t arrived;);
TEST_CLASS(watcher, kobjrt_object, bool once; bool sleeps;);
TEST_ATOMIC_SELECTOR(dial, int, shape);
TEST_ATOMIC_SELECTOR(dial, int, novel);
KOBJRT_DECLARE_PROPERTY(dial, int, level);
KOBJRT_DECLARE_PROPERTY(dial, bool, on);

static DECLARE_COMPLETION(asleep);
static DECLARE_COMPLETION(wake);

KOBJRT_DEFINE_PROPERTY(dial, level, KOBJRT_BACKED_BY(level), KOBJRT_RANGE(-9, 9));
KOBJRT_DEFINE_PROPERTY(dial, on, KOBJRT_BACKED_BY(on));
RETURNS(dial, shape, 1);
KOBJRT_DEFINE_CLASS(dial, kobjrt_revocable, KOBJRT_PROPERTIES(level, on), KOBJRT_METHODS(shape));
KOBJRT_DEFINE_CLASS(big_dial, dial);

KOBJRT_METHOD(watcher, kobjrt_changed, const struct kobjrt_change *change)
{
	char word[32];

	/* This takes the runtime's lock. */
	kobjrt_class_put(kobjrt_class_get("dial"));
	if (self->sleeps) {
		complete(&asleep);
		wait_for_completion(&wake);
	}
	snprintf(word, sizeof(word), "%s:%d>%d", change->property->name, (int)change->old_value,
		 (int)change->new_value);
	tell(word);
	if (self->once && kobjrt_unobserve(change->object, "level", self))
		tell("stuck");
}

KOBJRT_DEFINE_CLASS(watcher, kobjrt_object, KOBJRT_METHODS(kobjrt_changed));

KOBJRT_METHOD(breaker, kobjrt_changed, const struct kobjrt_change *change)
{
	kobjrt_revoke(kobjrt_cast(change->object, dial));
}

KOBJRT_DEFINE_CLASS(breaker, kobjrt_object, KOBJRT_METHODS(kobjrt_changed));

/* Two tasks meet in here, and each removes the entry that the other was called for. */
KOBJRT_METHOD(quitter, kobjrt_changed, const struct kobjrt_change *change)
{
	atomic_inc(&self->arrived);
	while (atomic_read(&self->arrived) < 2)
		msleep(20);
	if (!kobjrt_unobserve(change->object, change->property->type == 'B' ? "level" : "on", self))
		tell("removed");
}

KOBJRT_DEFINE_CLASS(quitter, kobjrt_object, KOBJRT_METHODS(kobjrt_changed));

KOBJRT_IMP(rounder, dial, shape)
{
	return kobjrt_send_as(kobjrt_class_of(self), self, shape) + 10;
}

KOBJRT_IMP(doubling, dial, dial_set_level, int level)
{
	return kobjrt_send_as(kobjrt_class_of(self), self, dial_set_level, 2 * level);
}

IMP_RETURNS(square, dial, shape, 4);
IMP_RETURNS(invented, dial, novel, 5);

static bool is_hidden(struct dial *dial)
{
	return kobjrt_isa(dial) != kobjrt_class_of(dial);
}

static void observing_swizzles_and_hides_it(struct kunit *test)
{
	struct dial *one = kobjrt_kunit_new(test, dial), *two = kobjrt_kunit_new(test, dial);
	struct watcher *watcher = kobjrt_kunit_new(test, watcher);

	ASSERT_OK(kobjrt_observe(one, "level", watcher));
	EXPECT(is_hidden(one) && !is_hidden(two));
	EXPECT_SAME(kobjrt_superclass(kobjrt_isa(one)), kobjrt_class(dial));
	EXPECT(kobjrt_is_member_of(one, kobjrt_class(dial)));
	EXPECT(kobjrt_is_kind_of(one, kobjrt_class(kobjrt_revocable)));
	EXPECT(kobjrt_responds_to(one, kobjrt_selector(dial_set_level)));
	EXPECT_EQ(SEND(one, shape), 1);
	ASSERT_OK(kobjrt_observe(two, "on", watcher));
	EXPECT_SAME(kobjrt_isa(one), kobjrt_isa(two));

	ASSERT_OK(kobjrt_observe(one, "on", watcher));
	ASSERT_OK(kobjrt_unobserve(one, "level", watcher));
	EXPECT(is_hidden(one));
	ASSERT_OK(kobjrt_unobserve(one, "on", watcher));
	EXPECT(!is_hidden(one));
	EXPECT_EQ(kobjrt_unobserve(one, "on", watcher), -ENOENT);
}

static void old_and_new_values(struct kunit *test)
{
	struct watcher *watcher = kobjrt_kunit_new(test, watcher);
	struct dial *dial = kobjrt_kunit_new(test, dial);

	ASSERT_OK(kobjrt_observe(dial, "level", watcher));
	EXPECT_EQ(SEND(dial, dial_set_level, 3), 0);
	EXPECT_EQ(kobjrt_set(dial, "level", -2), 0);
	EXPECT_EQ(SEND(dial, dial_set_level, 10), -ERANGE);
	EXPECT_EQ(SEND(dial, dial_set_on, true), 0);
	EXPECT_STORY("level:0>3 level:3>-2");

	ASSERT_OK(kobjrt_observe(dial, NULL, watcher));
	ASSERT_OK(kobjrt_set_class(dial, kobjrt_class(big_dial)));
	EXPECT_EQ(SEND(dial, dial_set_on, false), 0);
	EXPECT_STORY("on:1>0");
	EXPECT_EQ(kobjrt_observe(dial, "level", watcher), -EEXIST);
	EXPECT_EQ(kobjrt_observe(dial, "colour", watcher), -ENOENT);
	EXPECT_EQ(kobjrt_observe(dial, "level", dial), -EOPNOTSUPP);
}

static void observer_removes_itself(struct kunit *test)
{
	struct watcher *once = kobjrt_new(watcher, GFP_KERNEL);
	struct dial *dial = kobjrt_kunit_new(test, dial);

	once->once = true;
	ASSERT_OK(kobjrt_observe(dial, "level", once));
	ASSERT_OK(kobjrt_observe(dial, "level", kobjrt_kunit_new(test, watcher)));
	kobjrt_release(once);
	kobjrt_send(dial, dial_set_level, 1);
	kobjrt_send(dial, dial_set_level, 2);
	EXPECT_STORY("level:0>1 level:0>1 level:1>2");
	kobjrt_flush();
	EXPECT_EQ(kobjrt_instance_count(kobjrt_class(watcher)), 1);
}

static struct watcher *sleepy;

static int set_level(void *dial)
{
	return kobjrt_send((struct dial *)dial, dial_set_level, 5);
}

static int unobserve(void *dial)
{
	int err = kobjrt_unobserve((struct dial *)dial, "level", sleepy);

	tell("removed");
	return err;
}

static void removal_waits_for_a_call(struct kunit *test)
{
	struct dial *dial = kobjrt_kunit_new(test, dial);
	struct helper *setter, *remover;

	sleepy = kobjrt_kunit_new(test, watcher);
	sleepy->sleeps = true;
	ASSERT_OK(kobjrt_observe(dial, "level", sleepy));
	setter = start_helper(test, set_level, dial);
	wait_for_completion(&asleep);
	remover = start_helper(test, unobserve, dial);
	EXPECT(stays_blocked(remover));
	complete(&wake);
	EXPECT_EQ(finish_helper(setter) ?: finish_helper(remover), 0);
	EXPECT_STORY("level:0>5 removed");
}

static void observers_remove_each_other(struct kunit *test)
{
	struct quitter *quitter = kobjrt_kunit_new(test, quitter);
	struct dial *dial = kobjrt_kunit_new(test, dial);
	struct helper *setter;

	ASSERT_OK(kobjrt_observe(dial, "level", quitter) ?: kobjrt_observe(dial, "on", quitter));
	setter = start_helper(test, set_level, dial);
	EXPECT_EQ(kobjrt_send(dial, dial_set_on, true) ?: finish_helper(setter), 0);
	EXPECT_STORY("removed removed");
}

static void observer_revokes_what_it_watches(struct kunit *test)
{
	struct dial *dial = kobjrt_kunit_new(test, dial);

	ASSERT_OK(kobjrt_observe(dial, "level", kobjrt_kunit_new(test, breaker)));
	EXPECT_EQ(set_level(dial), 0);
	EXPECT_EQ(set_level(dial), -ENODEV);
}

static void overrides_touch_one_instance(struct kunit *test)
{
	struct dial *dial = kobjrt_kunit_new(test, dial), *other = kobjrt_kunit_new(test, dial);

	kobjrt_kunit_override(test, other, kobjrt_imp(invented));
	ASSERT_OK(kobjrt_override(dial, kobjrt_imp(rounder)));
	EXPECT(SEND(dial, shape) == 11 && SEND(other, shape) == 1);
	EXPECT(SEND(other, novel) == 5 && SEND(dial, novel) == -EOPNOTSUPP);
	EXPECT(kobjrt_responds_to(other, kobjrt_selector(novel)));
	ASSERT_OK(kobjrt_override(dial, kobjrt_imp(square)));
	EXPECT_EQ(SEND(dial, shape), 4);
	ASSERT_OK(kobjrt_unoverride(dial, kobjrt_imp(square)));
	EXPECT_EQ(SEND(dial, shape), 11);
	ASSERT_OK(kobjrt_unoverride(dial, kobjrt_imp(rounder)));
	EXPECT(SEND(dial, shape) == 1 && !is_hidden(dial));
	EXPECT_EQ(kobjrt_override(kobjrt_kunit_new(test, watcher), kobjrt_imp(square)), -EINVAL);
}

static void they_stack_and_keep_a_revocation(struct kunit *test)
{
	struct watcher *watcher = kobjrt_kunit_new(test, watcher);
	struct dial *dial = kobjrt_kunit_new(test, dial);

	ASSERT_OK(kobjrt_observe(dial, "level", watcher));
	ASSERT_OK(kobjrt_override(dial, kobjrt_imp(doubling)));
	kobjrt_send(dial, dial_set_level, 1);
	ASSERT_OK(kobjrt_unoverride(dial, kobjrt_imp(doubling)));
	kobjrt_send(dial, dial_set_level, 3);
	EXPECT_STORY("level:0>2 level:2>3");
	ASSERT_OK(kobjrt_override(dial, kobjrt_imp(doubling)));
	ASSERT_OK(kobjrt_unobserve(dial, "level", watcher));
	EXPECT(!kobjrt_send(dial, dial_set_level, 4) && dial->level == 8);

	ASSERT_OK(kobjrt_observe(dial, "level", watcher));
	kobjrt_revoke(dial);
	EXPECT_EQ(kobjrt_send(dial, dial_set_level, 1), -ENODEV);
	ASSERT_OK(kobjrt_unobserve(dial, "level", watcher));
	ASSERT_OK(kobjrt_unoverride(dial, kobjrt_imp(doubling)));
	EXPECT_EQ(kobjrt_send(dial, shape), -ENODEV);
	EXPECT_EQ(kobjrt_override(dial, kobjrt_imp(square)), -ENODEV);
	EXPECT_EQ(kobjrt_observe(dial, "level", watcher), -ENODEV);
	EXPECT_EQ(kobjrt_set_class(dial, kobjrt_class(big_dial)), -ENODEV);
	EXPECT_STORY("");
}

DEFINE_SEND_MODES();

static struct kunit_case cases[] = {
	IN_EACH_MODE(observing_swizzles_and_hides_it),
	IN_EACH_MODE(old_and_new_values),
	KUNIT_CASE(observer_removes_itself),
	KUNIT_CASE(removal_waits_for_a_call),
	KUNIT_CASE(observers_remove_each_other),
	KUNIT_CASE(observer_revokes_what_it_watches),
	IN_EACH_MODE(overrides_touch_one_instance),
	KUNIT_CASE(they_stack_and_keep_a_revocation),
	{}
};

TEST_SUITE("observe", cases, dial, big_dial, watcher, breaker, quitter);
