// SPDX-License-Identifier: GPL-2.0
/* Categories. */
#include "common.h"

TEST_CLASS(host, kobjrt_object, bool chosen; int extra;);
TEST_CLASS(guest, host);
TEST_ATOMIC_SELECTOR(host, int, digits);
TEST_ATOMIC_SELECTOR(host, int, novel);
TEST_SELECTOR(host, int, doze);
TEST_ATOMIC_SELECTOR(kobjrt_class, int, rank);
TEST_ATOMIC_SELECTOR(kobjrt_object, int, everywhere);
KOBJRT_DECLARE_PROTOCOL(novelty);
KOBJRT_DEFINE_PROTOCOL(novelty, KOBJRT_REQUIRES(novel));

static DECLARE_COMPLETION(asleep);
static DECLARE_COMPLETION(wake);

RETURNS(host, digits, 9);
RETURNS(host, doze, 9);
KOBJRT_CONSTANT(host, rank, 1);
KOBJRT_DEFINE_CLASS(host, kobjrt_object, KOBJRT_METHODS(digits, doze), KOBJRT_CLASS_METHODS(rank));
KOBJRT_DEFINE_CLASS(guest, host);

/* Each appends its digit to what the next one gives. */
#define DIGIT(name, cls, digit)							\
	KOBJRT_DECLARE_CATEGORY(name, cls);					\
	KOBJRT_METHOD(name, digits) { return kobjrt_next(digits) * 10 + (digit); } \
	KOBJRT_METHOD(name, doze) { return kobjrt_next(doze) * 10 + (digit); }	\
	KOBJRT_DEFINE_CATEGORY(name, KOBJRT_METHODS(digits, doze));		\
	KOBJRT_DEFINE_BUNDLE(name##_bundle, name)

DIGIT(one, host, 1);
DIGIT(two, host, 2);
DIGIT(three, host, 3);
DIGIT(below, guest, 4);

KOBJRT_DECLARE_CATEGORY(rich, host);
KOBJRT_DECLARE_PROPERTY(rich, int, extra);
KOBJRT_DEFINE_PROPERTY(rich, extra, KOBJRT_BACKED_BY(extra));
RETURNS(rich, novel, 5);

KOBJRT_CLASS_METHOD(rich, rank)
{
	return kobjrt_next(rank) + 10;
}

KOBJRT_DEFINE_CATEGORY(rich, KOBJRT_METHODS(novel), KOBJRT_CLASS_METHODS(rank),
		       KOBJRT_PROPERTIES(extra), KOBJRT_PROTOCOLS(novelty));
KOBJRT_DEFINE_BUNDLE(rich_bundle, rich);

KOBJRT_DECLARE_CATEGORY(boastful, host);
KOBJRT_DEFINE_CATEGORY(boastful, KOBJRT_PROTOCOLS(novelty));
KOBJRT_DEFINE_BUNDLE(boastful_bundle, one, boastful);

KOBJRT_DECLARE_CATEGORY(picky, host);
RETURNS(picky, novel, 6);

KOBJRT_METHOD(picky, digits)
{
	return kobjrt_next(digits) * 10 + 7;
}

KOBJRT_PREDICATE(picky)
{
	return self->chosen;
}

KOBJRT_DEFINE_CATEGORY(picky, KOBJRT_HAS_PREDICATE, KOBJRT_METHODS(digits, novel));
KOBJRT_DEFINE_BUNDLE(picky_bundle, picky);

KOBJRT_DECLARE_CATEGORY(sleepy, host);

KOBJRT_METHOD(sleepy, doze)
{
	complete(&asleep);
	wait_for_completion(&wake);
	return kobjrt_next(doze) * 10 + 8;
}

KOBJRT_DEFINE_CATEGORY(sleepy, KOBJRT_METHODS(doze));
KOBJRT_DEFINE_BUNDLE(sleepy_bundle, sleepy);

KOBJRT_DECLARE_CATEGORY(universal, kobjrt_object);

KOBJRT_METHOD(universal, everywhere)
{
	return kobjrt_super(everywhere) == -EOPNOTSUPP && kobjrt_next(everywhere) == -EOPNOTSUPP;
}

KOBJRT_DEFINE_CATEGORY(universal, KOBJRT_METHODS(everywhere));
KOBJRT_DEFINE_BUNDLE(universal_bundle, rich, universal);

static void adds_and_takes_away(struct kunit *test)
{
	struct guest *guest = kobjrt_kunit_new(test, guest);

	ASSERT_OK(kobjrt_register(&rich_bundle));
	EXPECT_EQ(SEND(guest, novel), 5);
	EXPECT_EQ(SEND(kobjrt_class(guest), rank), 11);
	EXPECT(kobjrt_conforms_to(guest, kobjrt_protocol(novelty)));
	EXPECT_EQ(kobjrt_set(guest, "extra", 3), 0);
	EXPECT_EQ(guest->super.extra, 3);

	ASSERT_OK(kobjrt_unregister(&rich_bundle));
	EXPECT_EQ(SEND(guest, novel), -EOPNOTSUPP);
	EXPECT_EQ(SEND(kobjrt_class(guest), rank), 1);
	EXPECT(!kobjrt_conforms_to(guest, kobjrt_protocol(novelty)));
	EXPECT_EQ(kobjrt_set(guest, "extra", 3), -ENOENT);
}

static void expect_in_every_mode(struct kunit *test, struct guest *guest, int expected)
{
	for (send_mode = BY_ASSEMBLY; send_mode <= BY_BINDING; send_mode++) {
		kobjrt_set_binding(send_mode == BY_BINDING);
		EXPECT_EQ(SEND(guest, digits), expected);
		EXPECT_EQ(SEND(guest, doze), expected);
	}
}

static void three_removed_in_any_order(struct kunit *test)
{
	static const char *const orders[] = { "123", "132", "213", "231", "312", "321" };
	struct kobjrt_bundle *bundles[] = { &one_bundle, &two_bundle, &three_bundle };
	struct guest *guest = kobjrt_kunit_new(test, guest);

	for (int i = 0; i < ARRAY_SIZE(orders); i++) {
		for (int n = 0; n < 3; n++)
			ASSERT_OK(kobjrt_register(bundles[n]));
		expect_in_every_mode(test, guest, 9123);
		for (const char *gone = orders[i]; *gone; gone++) {
			int expected = 9;

			ASSERT_OK(kobjrt_unregister(bundles[*gone - '1']));
			for (int n = 1; n <= 3; n++)
				if (strchr(gone + 1, '0' + n))
					expected = expected * 10 + n;
			expect_in_every_mode(test, guest, expected);
		}
	}
}

static void subclass_hook_reaches_a_later_one(struct kunit *test)
{
	struct guest *guest = kobjrt_kunit_new(test, guest);

	register_for_case(test, &below_bundle);
	expect_in_every_mode(test, guest, 94);
	register_for_case(test, &two_bundle);
	expect_in_every_mode(test, guest, 924);
	EXPECT_EQ(kobjrt_send(kobjrt_kunit_new(test, host), digits), 92);
}

static void predicate_picks_instances(struct kunit *test)
{
	struct guest *chosen = kobjrt_kunit_new(test, guest);
	struct guest *other = kobjrt_kunit_new(test, guest);

	chosen->super.chosen = true;
	register_for_case(test, &picky_bundle);
	expect_in_every_mode(test, other, 9);
	EXPECT_EQ(kobjrt_send(chosen, digits), 97);
	EXPECT_EQ(kobjrt_send(chosen, novel), 6);
	EXPECT_EQ(kobjrt_send(other, novel), -EOPNOTSUPP);
	EXPECT(kobjrt_responds_to(chosen, kobjrt_selector(novel)));
	EXPECT(!kobjrt_responds_to(other, kobjrt_selector(novel)));

	register_for_case(test, &below_bundle);
	EXPECT_EQ(kobjrt_send(chosen, digits), 974);
	EXPECT_EQ(kobjrt_send(other, digits), 94);
	EXPECT_EQ(kobjrt_send_as(kobjrt_class(host), chosen, digits), 97);
}

static int send_doze(void *host)
{
	return kobjrt_send((struct host *)host, doze);
}

static int unregister_sleepy(void *unused)
{
	return kobjrt_unregister(&sleepy_bundle);
}

static void removal_waits_for_a_sleeper(struct kunit *test)
{
	struct host *host = kobjrt_kunit_new(test, host);
	struct helper *sleeper, *remover;

	register_for_case(test, &one_bundle);
	ASSERT_OK(kobjrt_register(&two_bundle));
	ASSERT_OK(kobjrt_register(&sleepy_bundle));
	sleeper = start_helper(test, send_doze, host);
	wait_for_completion(&asleep);
	remover = start_helper(test, unregister_sleepy, NULL);
	EXPECT(stays_blocked(remover));
	EXPECT_EQ(kobjrt_send(host, doze), 912);

	/* What it would have called next goes too, while it sleeps. */
	EXPECT_EQ(kobjrt_unregister(&two_bundle), 0);
	complete(&wake);
	EXPECT_EQ(finish_helper(sleeper), 918);
	EXPECT_EQ(finish_helper(remover), 0);
}

static void a_refused_bundle_attaches_nothing(struct kunit *test)
{
	struct host *host = kobjrt_kunit_new(test, host);

	EXPECT_EQ(kobjrt_register(&boastful_bundle), -EINVAL);
	EXPECT_EQ(kobjrt_send(host, digits), 9);
	EXPECT(!kobjrt_conforms_to(host, kobjrt_protocol(novelty)));
}

static void on_the_root_class(struct kunit *test)
{
	struct guest *guest = kobjrt_kunit_new(test, guest);

	register_for_case(test, &universal_bundle);
	EXPECT_EQ(kobjrt_send(guest, everywhere), 1);
	EXPECT_EQ(kobjrt_send(guest, novel), 5);
	EXPECT_EQ(kobjrt_send(kobjrt_class(guest), everywhere), 1);
}

DEFINE_SEND_MODES();

static struct kunit_case cases[] = {
	IN_EACH_MODE(adds_and_takes_away),
	KUNIT_CASE(three_removed_in_any_order),
	KUNIT_CASE(subclass_hook_reaches_a_later_one),
	KUNIT_CASE(predicate_picks_instances),
	KUNIT_CASE(removal_waits_for_a_sleeper),
	KUNIT_CASE(a_refused_bundle_attaches_nothing),
	KUNIT_CASE(on_the_root_class),
	{}
};

TEST_SUITE("category", cases, host, guest);
