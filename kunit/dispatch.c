// SPDX-License-Identifier: GPL-2.0
/* Classes and sends. */
#include "common.h"

struct pair {
	long a, b;
};

struct big {
	long words[6];
};

TEST_CLASS(animal, kobjrt_object, int legs;);
TEST_CLASS(dog, animal);
TEST_CLASS(puppy, dog);
TEST_CLASS(fish, animal);
TEST_CLASS(mute, puppy);
TEST_CLASS(stand_in, kobjrt_object, struct kobjrt_object *target;);

TEST_ATOMIC_SELECTOR(animal, int, speak);
TEST_SELECTOR(animal, int, walk, int);
TEST_SELECTOR(animal, int, fetch);
TEST_SELECTOR(animal, void, rest);
TEST_SELECTOR(kobjrt_object, int, unknown);
TEST_ATOMIC_SELECTOR(kobjrt_class, int, kingdom);
KOBJRT_DECLARE_ATOMIC_SELECTOR(kobjrt_class, struct kobjrt_class *, who);
KOBJRT_DEFINE_SELECTOR(who, KOBJRT_FAILS_WITH(NULL));
KOBJRT_DECLARE_SELECTOR(animal, int, purr);
KOBJRT_DEFINE_SELECTOR(purr, KOBJRT_DEFAULTS_TO(7));
KOBJRT_DECLARE_SELECTOR(animal, const char *, nickname);
KOBJRT_DEFINE_SELECTOR(nickname, KOBJRT_FAILS_WITH("failed"), KOBJRT_DEFAULTS_TO("default"));
KOBJRT_DECLARE_SELECTOR(animal, u64, twelve, u8, s16, int, long, u64, bool, const char *, int, int,
			s8, u32, u64);
KOBJRT_DEFINE_SELECTOR(twelve, KOBJRT_FAILS_WITH(0));
KOBJRT_DECLARE_ATOMIC_SELECTOR(animal, struct big, grow, struct big, int, struct pair);
KOBJRT_DEFINE_SELECTOR(grow, KOBJRT_FAILS_WITH({ { -1, -2, -3, -4, -5, -6 } }));
KOBJRT_DECLARE_SELECTOR(animal, struct pair, flip, struct pair);
KOBJRT_DEFINE_SELECTOR(flip, KOBJRT_FAILS_WITH({ -1, -1 }));
TEST_SELECTOR(animal, int, weigh, struct big, struct pair);

RETURNS(animal, speak, 1);

KOBJRT_METHOD(animal, walk, int steps)
{
	tell("animal");
	return self->legs * steps;
}

KOBJRT_METHOD(animal, rest)
{
	tell("rest");
}

KOBJRT_METHOD(animal, twelve, u8 a, s16 b, int c, long d, u64 e, bool f, const char *g, int h,
	      int i, s8 j, u32 k, u64 l)
{
	return a == 1 && b == -2 && c == 3 && d == -4 && e == 5ULL << 40 && f && !strcmp(g, "7") &&
	       h == 8 && i == 9 && j == -10 && k == 11 ? l : 1;
}

KOBJRT_METHOD(animal, grow, struct big big, int by, struct pair pair)
{
	big.words[0] += by;
	big.words[5] += pair.a * pair.b;
	return big;
}

KOBJRT_METHOD(animal, flip, struct pair pair)
{
	return (struct pair){ pair.b, pair.a };
}

KOBJRT_METHOD(animal, weigh, struct big big, struct pair pair)
{
	return big.words[0] + big.words[5] + pair.b;
}

KOBJRT_CLASS_METHOD(animal, who)
{
	return self;
}

KOBJRT_CONSTANT(animal, kingdom, 40);
KOBJRT_DEFINE_CLASS(animal, kobjrt_object, KOBJRT_ABSTRACT, KOBJRT_CLASS_METHODS(who, kingdom),
		    KOBJRT_METHODS(speak, walk, rest, twelve, grow, flip, weigh));

KOBJRT_METHOD(dog, speak)
{
	return 10 + kobjrt_super(speak);
}

KOBJRT_METHOD(dog, walk, int steps)
{
	tell("dog");
	return kobjrt_super(walk, steps + 1);
}

KOBJRT_METHOD(dog, fetch)
{
	tell("fetch");
	return kobjrt_super(fetch);
}

KOBJRT_METHOD(dog, twelve, u8 a, s16 b, int c, long d, u64 e, bool f, const char *g, int h, int i,
	      s8 j, u32 k, u64 l)
{
	return kobjrt_super(twelve, a, b, c, d, e, f, g, h, i, j, k, l);
}

KOBJRT_METHOD(dog, grow, struct big big, int by, struct pair pair)
{
	return kobjrt_super(grow, big, by, pair);
}

KOBJRT_METHOD(dog, flip, struct pair pair)
{
	return kobjrt_super(flip, pair);
}

KOBJRT_METHOD(dog, weigh, struct big big, struct pair pair)
{
	return kobjrt_super(weigh, big, pair);
}

KOBJRT_CLASS_METHOD(dog, kingdom)
{
	return kobjrt_super(kingdom) + 2;
}

KOBJRT_DEFINE_CLASS(dog, animal, KOBJRT_METHODS(speak, walk, fetch, twelve, grow, flip, weigh),
		    KOBJRT_CLASS_METHODS(kingdom));
KOBJRT_DEFINE_CLASS(puppy, dog);
KOBJRT_DEFINE_CLASS(fish, animal);
KOBJRT_DEFINE_CLASS(mute, puppy, KOBJRT_WITHDRAWS(speak));

KOBJRT_METHOD(stand_in, kobjrt_forward, struct kobjrt_invocation *invocation)
{
	return kobjrt_invoke(invocation, self->target);
}

KOBJRT_DEFINE_CLASS(stand_in, kobjrt_object, KOBJRT_METHODS(kobjrt_forward));

static void isa_and_superclass_loops(struct kunit *test)
{
	struct kobjrt_class *root = kobjrt_class(kobjrt_object), *root_meta = kobjrt_class_of(root);
	struct kobjrt_class *cls = kobjrt_class(dog), *meta = kobjrt_class_of(cls);

	EXPECT_SAME(kobjrt_isa(kobjrt_kunit_new(test, dog)), cls);
	EXPECT(kobjrt_is_metaclass(meta) && !kobjrt_is_metaclass(cls));
	EXPECT_SAME(kobjrt_isa(cls), meta);
	EXPECT_SAME(kobjrt_isa(meta), root_meta);
	EXPECT_SAME(kobjrt_isa(root_meta), root_meta);
	EXPECT_SAME(kobjrt_superclass(cls), kobjrt_class(animal));
	EXPECT_SAME(kobjrt_superclass(meta), kobjrt_class_of(kobjrt_class(animal)));
	EXPECT_SAME(kobjrt_superclass(root_meta), root);
	EXPECT_SAME(kobjrt_superclass(root), NULL);
	KUNIT_EXPECT_STREQ(test, kobjrt_class_name(meta), "dog");
}

static void kind_and_member(struct kunit *test)
{
	struct kobjrt_class *root = kobjrt_class(kobjrt_object);
	struct puppy *puppy = kobjrt_kunit_new(test, puppy), *none = NULL;

	EXPECT(kobjrt_is_kind_of(puppy, kobjrt_class(puppy)));
	EXPECT(kobjrt_is_kind_of(puppy, kobjrt_class(animal)) && kobjrt_is_kind_of(puppy, root));
	EXPECT(!kobjrt_is_kind_of(puppy, kobjrt_class(fish)));
	EXPECT(!kobjrt_is_kind_of(puppy, kobjrt_class(mute)));
	EXPECT(!kobjrt_is_kind_of(none, root) && !kobjrt_is_member_of(none, root));
	EXPECT(kobjrt_is_member_of(puppy, kobjrt_class(puppy)));
	EXPECT(!kobjrt_is_member_of(puppy, kobjrt_class(dog)));
	EXPECT(kobjrt_is_kind_of(root, root));
	EXPECT(!kobjrt_is_kind_of(kobjrt_class(dog), kobjrt_class(dog)));
	EXPECT(kobjrt_is_kind_of(kobjrt_class(dog), kobjrt_class_of(kobjrt_class(animal))));
	EXPECT_SAME(kobjrt_cast(kobjrt_id(puppy), dog), puppy);
	EXPECT_SAME(kobjrt_cast(kobjrt_id(puppy), fish), NULL);
}

static void overrides_and_super(struct kunit *test)
{
	struct puppy *puppy = kobjrt_kunit_new(test, puppy);
	struct fish *fish = kobjrt_kunit_new(test, fish);

	EXPECT_EQ(SEND(fish, speak), 1);
	EXPECT_EQ(SEND(puppy, speak), 11);
	puppy->super.super.legs = 4;
	EXPECT_EQ(SEND(puppy, walk, 2), 12);
	EXPECT_STORY("dog animal");
	EXPECT_EQ(SEND(puppy, walk, SEND(fish, speak)), 8);
	EXPECT_STORY("dog animal");
	EXPECT_EQ(kobjrt_send_as(kobjrt_class(animal), puppy, speak), 1);
	EXPECT_EQ(kobjrt_send_as(kobjrt_class(fish), puppy, speak), -EOPNOTSUPP);
}

static void super_that_finds_nothing(struct kunit *test)
{
	EXPECT_EQ(SEND(kobjrt_kunit_new(test, puppy), fetch), -EOPNOTSUPP);
	EXPECT_STORY("fetch");
}

static void class_methods(struct kunit *test)
{
	struct kobjrt_class *cls = kobjrt_class(puppy);
	char text[32];

	EXPECT_SAME(SEND(cls, who), cls);
	EXPECT_EQ(SEND(kobjrt_class(fish), kingdom), 40);
	EXPECT_EQ(SEND(cls, kingdom), 42);
	EXPECT_EQ(SEND(kobjrt_id(cls), speak), -EOPNOTSUPP);
	EXPECT_EQ(SEND(kobjrt_id(kobjrt_kunit_new(test, dog)), kingdom), -EOPNOTSUPP);

	EXPECT_EQ(SEND(cls, kobjrt_describe, text, sizeof(text)), 11);
	KUNIT_EXPECT_STREQ(test, text, "class puppy");

	kobjrt_retain(cls);
	EXPECT_EQ(refcount_read(&cls->super.refs), 1);
	kobjrt_release(cls);
	kobjrt_release(cls);
	kobjrt_release_sync(cls);
	EXPECT_EQ(refcount_read(&cls->super.refs), 1);
}

static void check_arguments(struct kunit *test, struct kobjrt_object *obj)
{
	struct big big = { { 1, 2, 3, 4, 5, 6 } }, grown;
	struct pair pair = { 7, 8 }, flipped;

	EXPECT_EQ(SEND(obj, twelve, 1, -2, 3, -4, 5ULL << 40, true, "7", 8, 9, -10, 11,
		       12ULL << 33),
		  12ULL << 33);
	grown = SEND(obj, grow, big, 100, pair);
	KUNIT_EXPECT_MEMEQ(test, &grown, &((struct big){ { 101, 2, 3, 4, 5, 62 } }), sizeof(big));
	flipped = SEND(obj, flip, pair);
	EXPECT(flipped.a == 8 && flipped.b == 7);
	EXPECT_EQ(SEND(obj, weigh, big, pair), 15);
}

static void arguments_arrive_intact(struct kunit *test)
{
	struct stand_in *stand_in = kobjrt_kunit_new(test, stand_in);

	check_arguments(test, kobjrt_id(kobjrt_kunit_new(test, fish)));
	stand_in->target = kobjrt_id(kobjrt_kunit_new(test, puppy));
	check_arguments(test, stand_in->target);
	check_arguments(test, kobjrt_id(stand_in));
}

static void failure_values(struct kunit *test)
{
	struct kobjrt_object *plain = kobjrt_kunit_new(test, kobjrt_object);
	struct dog *dog = kobjrt_kunit_new(test, dog), *none = NULL;
	struct big big = {};

	EXPECT_EQ(SEND(none, speak), -ENODEV);
	EXPECT_EQ(SEND(dog, unknown), -EOPNOTSUPP);
	EXPECT_EQ(SEND(dog, purr), 7);
	EXPECT_EQ(SEND(none, purr), -ENODEV);
	KUNIT_EXPECT_STREQ(test, SEND(dog, nickname), "default");
	KUNIT_EXPECT_STREQ(test, SEND(none, nickname), "failed");
	EXPECT_EQ(SEND(none, grow, big, 0, (struct pair){}).words[5], -6);
	EXPECT_EQ(SEND(plain, grow, big, 0, (struct pair){}).words[2], -3);
	EXPECT_EQ(SEND(plain, flip, (struct pair){}).b, -1);
	SEND(none, rest);
	SEND(dog, rest);
	EXPECT_STORY("rest");
}

static void responding_and_withdrawing(struct kunit *test)
{
	struct mute *mute = kobjrt_kunit_new(test, mute), *none = NULL;

	EXPECT(kobjrt_responds_to(mute, kobjrt_selector(walk)));
	EXPECT(!kobjrt_responds_to(mute, kobjrt_selector(speak)));
	EXPECT(!kobjrt_responds_to(mute, kobjrt_selector(purr)));
	EXPECT(!kobjrt_responds_to(none, kobjrt_selector(walk)));
	EXPECT(kobjrt_responds_to(kobjrt_class(mute), kobjrt_selector(who)));
	EXPECT_EQ(SEND(mute, speak), -EOPNOTSUPP);
	EXPECT_ERR(kobjrt_new(animal, GFP_KERNEL), -EINVAL);
}

static void send_from_irq(void *data)
{
	struct dog *dog = data;

	dog->super.legs = SEND(dog, speak);
}

static void sends_from_hard_irq(struct kunit *test)
{
	struct dog *dog = kobjrt_kunit_new(test, dog);

	call_in_hardirq(test, send_from_irq, dog);
	EXPECT_EQ(dog->super.legs, 11);
}

static void caches_are_shared(struct kunit *test)
{
	EXPECT_SAME(rcu_access_pointer(kobjrt_class(puppy)->cache),
		    rcu_access_pointer(kobjrt_class(dog)->cache));
}

static void lookup_by_name(struct kunit *test)
{
	struct kobjrt_selector *sel = kobjrt_selector_get("twelve");
	struct kobjrt_class *cls = kobjrt_class_get("puppy");

	EXPECT_SAME(cls, kobjrt_class(puppy));
	kobjrt_class_put(cls);
	EXPECT_ERR(kobjrt_class_get("kitten"), -ENOENT);

	KUNIT_ASSERT_PTR_EQ(test, sel, kobjrt_selector(twelve));
	KUNIT_EXPECT_STREQ(test, sel->types, "Q@:CsilQB*iicIQ");
	kobjrt_selector_put(sel);
	EXPECT_SAME(kobjrt_selector_get(KBUILD_MODNAME ":speak"), kobjrt_selector(speak));
	EXPECT_ERR(kobjrt_selector_get("kobjrt:speak"), -ENOENT);
	EXPECT_ERR(kobjrt_selector_get("bark"), -ENOENT);
}

DEFINE_SEND_MODES();

static struct kunit_case cases[] = {
	KUNIT_CASE(isa_and_superclass_loops),
	KUNIT_CASE(kind_and_member),
	IN_EACH_MODE(overrides_and_super),
	IN_EACH_MODE(super_that_finds_nothing),
	IN_EACH_MODE(class_methods),
	IN_EACH_MODE(arguments_arrive_intact),
	IN_EACH_MODE(failure_values),
	IN_EACH_MODE(responding_and_withdrawing),
	IN_EACH_MODE(sends_from_hard_irq),
	KUNIT_CASE(caches_are_shared),
	KUNIT_CASE(lookup_by_name),
	{}
};

TEST_SUITE("dispatch", cases, animal, dog, puppy, fish, mute, stand_in);
