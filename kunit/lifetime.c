// SPDX-License-Identifier: GPL-2.0
/* Allocation, initialisers, destructors and release. */
#include "common.h"

TEST_CLASS(top, kobjrt_object, int fail_at; gfp_t gfp;);
TEST_CLASS(gap, top);
TEST_CLASS(middle, gap);
TEST_CLASS(leaf, middle, char bytes[21];);
TEST_CLASS(plain, kobjrt_object, long words[7];);
TEST_CLASS(aligned, kobjrt_object, char bytes[130] __aligned(128););
TEST_CLASS(padded, kobjrt_object, int marker;);
TEST_CLASS(link, kobjrt_object, struct kobjrt_object *next;);

#define LEVEL(cls, nth)								\
	KOBJRT_INIT(cls)							\
	{									\
		struct top *top = kobjrt_cast(self, top);			\
										\
		tell("+" #cls);							\
		top->gfp = gfp;							\
		return top->fail_at == (nth) ? -EPROBE_DEFER : 0;		\
	}									\
	KOBJRT_DESTROY(cls)							\
	{									\
		might_sleep();							\
		tell("-" #cls);							\
	}									\
	struct cls

LEVEL(top, 1);
LEVEL(middle, 2);
LEVEL(leaf, 3);
KOBJRT_DEFINE_CLASS(top, kobjrt_object, KOBJRT_HAS_INIT, KOBJRT_HAS_DESTROY);
KOBJRT_DEFINE_CLASS(gap, top);
KOBJRT_DEFINE_CLASS(middle, gap, KOBJRT_HAS_INIT, KOBJRT_HAS_DESTROY);
KOBJRT_DEFINE_CLASS(leaf, middle, KOBJRT_HAS_INIT, KOBJRT_HAS_DESTROY);
KOBJRT_DEFINE_CLASS(plain, kobjrt_object);
KOBJRT_DEFINE_CLASS(aligned, kobjrt_object);
KOBJRT_DEFINE_CLASS(link, kobjrt_object, KOBJRT_IVARS(KOBJRT_STRONG(next)));

KOBJRT_CLASS_METHOD(padded, kobjrt_allocate, size_t extra, gfp_t gfp)
{
	struct kobjrt_object *obj;

	if (self != kobjrt_class(padded))
		tell(kobjrt_class_dispose(self) == -EBUSY ? "kept" : "lost");
	obj = kobjrt_super(kobjrt_allocate, extra + 100, gfp);
	if (!IS_ERR(obj))
		kobjrt_cast(obj, padded)->marker = 5;
	return obj;
}

KOBJRT_DEFINE_CLASS(padded, kobjrt_object, KOBJRT_CLASS_METHODS(kobjrt_allocate));

KOBJRT_DECLARE_CATEGORY(watched, plain);

KOBJRT_CLASS_METHOD(watched, kobjrt_allocate, size_t extra, gfp_t gfp)
{
	tell("watched");
	return kobjrt_next(kobjrt_allocate, extra, gfp);
}

KOBJRT_DEFINE_CATEGORY(watched, KOBJRT_CLASS_METHODS(kobjrt_allocate));
TEST_CLASS(guest, kobjrt_object);
KOBJRT_DEFINE_CLASS(guest, kobjrt_object);
KOBJRT_DEFINE_BUNDLE(late_bundle, watched, guest);

#define LIVE(cls) kobjrt_instance_count(kobjrt_class(cls))

static void alloc_is_zeroed_with_extra_bytes(struct kunit *test)
{
	for (size_t extra = 0; extra < 20000; extra = extra * 3 + 1) {
		struct leaf *leaf = kobjrt_alloc(leaf, extra, GFP_KERNEL);
		size_t body = sizeof(*leaf) - sizeof(struct kobjrt_object);

		KUNIT_ASSERT_NOT_ERR_OR_NULL(test, leaf);
		EXPECT_SAME(kobjrt_extra(leaf), leaf + 1);
		EXPECT(!memchr_inv(kobjrt_id(leaf) + 1, 0, body + extra));
		ASSERT_OK(kobjrt_init(leaf, GFP_KERNEL));
		memset(kobjrt_extra(leaf), 0xff, extra);
		kobjrt_release(leaf);
	}
	kobjrt_flush();
	EXPECT_EQ(LIVE(leaf), 0);
	EXPECT_EQ(kobjrt_instance_size(kobjrt_class(leaf)), sizeof(struct leaf));
}

static void too_many_extra_bytes(struct kunit *test)
{
	const size_t most = KMALLOC_MAX_SIZE / 2 - sizeof(struct plain);
	struct plain *largest = kobjrt_alloc(plain, most, GFP_KERNEL);

	EXPECT_ERR(largest, 0);
	EXPECT_ERR(kobjrt_alloc(plain, SIZE_MAX - 8, GFP_KERNEL), -EOVERFLOW);
	EXPECT_ERR(kobjrt_alloc(plain, most + 1, GFP_KERNEL), -E2BIG);
	kobjrt_release_sync(largest);
	EXPECT_EQ(kobjrt_init(kobjrt_alloc(plain, SIZE_MAX, GFP_KERNEL), GFP_KERNEL), -EOVERFLOW);
	EXPECT_EQ(LIVE(plain), 0);
}

static void over_aligned_stays_aligned(struct kunit *test)
{
	for (int i = 0; i < 20; i++) {
		struct aligned *obj = kobjrt_alloc(aligned, i * 9, GFP_KERNEL);

		EXPECT(IS_ALIGNED((long)kobjrt_kunit_hold(test, obj), 128));
	}
}

static void chains_run_in_order(struct kunit *test)
{
	struct leaf *leaf = kobjrt_new(leaf, GFP_NOFS);

	EXPECT_STORY("+top +middle +leaf");
	EXPECT(kobjrt_cast(leaf, top)->gfp == GFP_NOFS);
	kobjrt_release_sync(kobjrt_retain(leaf));
	EXPECT_STORY("");
	kobjrt_release_sync(leaf);
	EXPECT_STORY("-leaf -middle -top");

	kobjrt_release_sync(kobjrt_alloc(leaf, 0, GFP_KERNEL));
	EXPECT_STORY("");
	EXPECT_EQ(LIVE(leaf), 0);
}

static void failed_init_unwinds(struct kunit *test)
{
	static const char *const stories[] = {
		"+top", "+top +middle -top", "+top +middle +leaf -middle -top"
	};

	for (int i = 0; i < 6; i++) {
		gfp_t gfp = i < 3 ? GFP_KERNEL : GFP_ATOMIC;
		struct leaf *leaf = kobjrt_alloc(leaf, 0, gfp);

		kobjrt_cast(leaf, top)->fail_at = i % 3 + 1;
		EXPECT_EQ(kobjrt_init(leaf, gfp), -EPROBE_DEFER);
		if (gfp == GFP_ATOMIC)
			kobjrt_flush();
		EXPECT_STORY(stories[i % 3]);
		EXPECT_EQ(LIVE(leaf), 0);
	}
}

static void helper_fails_the_nth_initialiser(struct kunit *test)
{
	kobjrt_kunit_fail_initialiser(test, 3, -ENOSPC);
	EXPECT_ERR(kobjrt_new(leaf, GFP_KERNEL), -ENOSPC);
	EXPECT_STORY("+top +middle -middle -top");
	kobjrt_kunit_new(test, leaf);
}

static void class_overrides_alloc(struct kunit *test)
{
	struct padded *padded = kobjrt_kunit_new(test, padded);

	EXPECT_EQ(padded->marker, 5);
	memset(kobjrt_extra(padded), 1, 100);
}

/* kobjrt_new() allocates for itself on the strength of what the class was at registration. */
static void new_sees_a_plain_class_change(struct kunit *test)
{
	ASSERT_OK(kobjrt_register(&late_bundle));
	kobjrt_release(kobjrt_new(guest, GFP_KERNEL));
	kobjrt_release(kobjrt_new(plain, GFP_KERNEL));
	EXPECT_STORY("watched");
	ASSERT_OK(kobjrt_unregister(&late_bundle));

	EXPECT_ERR(kobjrt_new(guest, GFP_KERNEL), -ENODEV);
	kobjrt_kunit_new(test, plain);
	EXPECT_STORY("");
	EXPECT_EQ(LIVE(plain), 1);
}

static void a_class_stays_while_it_allocates(struct kunit *test)
{
	struct kobjrt_class *cls = class_for_case(test, kobjrt_class(padded), "heir");

	ASSERT_OK(kobjrt_class_register(cls));
	new_for_case(test, cls);
	EXPECT_STORY("kept");
}

static void construction_in_place(struct kunit *test)
{
	struct leaf leaf;

	memset(&leaf, 0xff, sizeof(leaf));
	ASSERT_OK(kobjrt_construct(leaf, &leaf, GFP_KERNEL));
	EXPECT(!leaf.bytes[20] && kobjrt_is_member_of(&leaf, kobjrt_class(leaf)));
	EXPECT_EQ(LIVE(leaf), 1);
	kobjrt_retain(&leaf);
	EXPECT_EQ(kobjrt_destruct(&leaf), -EBUSY);
	kobjrt_release(&leaf);
	EXPECT_EQ(kobjrt_destruct(&leaf), 0);
	EXPECT_STORY("+top +middle +leaf -leaf -middle -top");

	kobjrt_kunit_fail_initialiser(test, 2, -EIO);
	EXPECT_EQ(kobjrt_construct(leaf, &leaf, GFP_KERNEL), -EIO);
	EXPECT_STORY("+top -top");
	EXPECT_ERR(kobjrt_class_construct(kobjrt_class(leaf), &leaf, 8, GFP_KERNEL), -EINVAL);
	EXPECT_EQ(kobjrt_destruct(kobjrt_kunit_new(test, plain)), -EINVAL);
	EXPECT_EQ(LIVE(leaf), 0);
}

static struct plain *make_plain(bool keep)
{
	struct plain *plain __kobjrt_autorelease = kobjrt_new(plain, GFP_KERNEL);

	if (keep)
		return_ptr(plain);
	return NULL;
}

static void release_is_tolerant_and_scoped(struct kunit *test)
{
	struct plain *failed __kobjrt_autorelease = ERR_PTR(-ENOMEM);

	kobjrt_release(make_plain(false));
	EXPECT_EQ(LIVE(plain), 0);
	kobjrt_kunit_hold(test, make_plain(true));
	EXPECT_EQ(LIVE(plain), 1);
	EXPECT_SAME(kobjrt_retain(failed), failed);
	kobjrt_release_sync(failed);
}

static void release_object(void *obj)
{
	kobjrt_release((struct kobjrt_object *)obj);
}

static void release_in_any_context(struct kunit *test)
{
	struct leaf *locked = kobjrt_new(leaf, GFP_KERNEL);
	static DEFINE_RAW_SPINLOCK(lock);

	raw_spin_lock_irq(&lock);
	kobjrt_release(locked);
	raw_spin_unlock_irq(&lock);
	kobjrt_flush();
	EXPECT_STORY("+top +middle +leaf -leaf -middle -top");

	call_in_hardirq(test, release_object, kobjrt_new(middle, GFP_KERNEL));
	call_in_hardirq(test, release_object, kobjrt_new(plain, GFP_KERNEL));
	kobjrt_flush();
	EXPECT_STORY("+top +middle -middle -top");
	EXPECT_EQ(LIVE(plain) + LIVE(middle), 0);
}

static int release_and_flush(void *unused)
{
	for (int i = 0; i < 20; i++) {
		kobjrt_release(kobjrt_new(link, GFP_KERNEL));
		kobjrt_flush();
	}
	return 0;
}

/* On PREEMPT_RT, a flush that waited for the irq_work would lose all waiters but one. */
static void flushes_overlap(struct kunit *test)
{
	struct helper *second = start_helper(test, release_and_flush, NULL);
	struct helper *third = start_helper(test, release_and_flush, NULL);

	release_and_flush(NULL);
	finish_helper(second);
	finish_helper(third);
	EXPECT_EQ(LIVE(link), 0);
}

static void a_long_list_needs_no_stack(struct kunit *test)
{
	struct link *head = NULL;

	for (int i = 0; i < 5000; i++) {
		struct link *link = kobjrt_new(link, GFP_KERNEL);

		KUNIT_ASSERT_NOT_ERR_OR_NULL(test, link);
		link->next = kobjrt_id(head);
		head = link;
	}
	kobjrt_release_sync(head);
	kobjrt_flush();
	EXPECT_EQ(LIVE(link), 0);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(alloc_is_zeroed_with_extra_bytes),
	KUNIT_CASE(too_many_extra_bytes),
	KUNIT_CASE(over_aligned_stays_aligned),
	KUNIT_CASE(chains_run_in_order),
	KUNIT_CASE(failed_init_unwinds),
	KUNIT_CASE(helper_fails_the_nth_initialiser),
	KUNIT_CASE(class_overrides_alloc),
	KUNIT_CASE(new_sees_a_plain_class_change),
	KUNIT_CASE(a_class_stays_while_it_allocates),
	KUNIT_CASE(construction_in_place),
	KUNIT_CASE(release_is_tolerant_and_scoped),
	KUNIT_CASE(release_in_any_context),
	KUNIT_CASE(flushes_overlap),
	KUNIT_CASE(a_long_list_needs_no_stack),
	{}
};

TEST_SUITE("lifetime", cases, top, gap, middle, leaf, plain, aligned, padded, link);
