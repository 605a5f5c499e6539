// SPDX-License-Identifier: GPL-2.0
/* Making and changing classes at run time. */
#include <linux/sizes.h>
#include "common.h"

TEST_CLASS(shape, kobjrt_object, int sides;);
TEST_CLASS(square, shape);
TEST_CLASS(circle, shape);
TEST_CLASS(solid, shape, int depth;);
TEST_ATOMIC_SELECTOR(shape, int, width);
TEST_ATOMIC_SELECTOR(shape, int, height);
TEST_ATOMIC_SELECTOR(shape, int, colour);

RETURNS(shape, width, 1);
RETURNS(shape, height, 2);
RETURNS(circle, width, 3);
KOBJRT_DEFINE_CLASS(shape, kobjrt_object, KOBJRT_METHODS(width, height));
KOBJRT_DEFINE_CLASS(square, shape);
KOBJRT_DEFINE_CLASS(circle, shape, KOBJRT_METHODS(width));
KOBJRT_DEFINE_CLASS(solid, shape);

IMP_RETURNS(wide, shape, width, 10);
IMP_RETURNS(wider, shape, width, 20);
IMP_RETURNS(red, shape, colour, 30);
IMP_RETURNS(round_colour, circle, colour, 40);

static struct kobjrt_method *const widths[] = { kobjrt_imp(wider), kobjrt_imp(wide) };

static struct kobjrt_class *subclass(struct kunit *test, struct kobjrt_class *parent,
				     const char *name)
{
	struct kobjrt_class *cls = class_for_case(test, parent, name);

	ASSERT_OK(kobjrt_class_register(cls));
	return cls;
}

static void create_with_ivars(struct kunit *test)
{
	struct kobjrt_class *cls = class_for_case(test, kobjrt_class(shape), "made");
	int byte = kobjrt_class_add_ivar(cls, "byte", u8, KOBJRT_IVAR_PLAIN);
	int held = kobjrt_class_add_ivar(cls, "held", struct shape *, KOBJRT_IVAR_STRONG);
	struct kobjrt_object *obj;

	EXPECT(byte == sizeof(struct shape) && held == 16);
	EXPECT_EQ(kobjrt_class_add_ivar(cls, "byte", u8, KOBJRT_IVAR_PLAIN), -EEXIST);
	EXPECT_EQ(kobjrt_class_add_ivar(cls, "small", u8, KOBJRT_IVAR_STRONG), -EINVAL);
	EXPECT_EQ(kobjrt_class_add_ivar(kobjrt_class_of(cls), "x", u8, KOBJRT_IVAR_PLAIN), -EINVAL);
	EXPECT_ERR(kobjrt_class_new(cls, GFP_KERNEL), -EINVAL);
	EXPECT_ERR(kobjrt_class_get("made"), -ENOENT);
	EXPECT_ERR(kobjrt_class_create(cls, "too_early"), -ENOENT);
	ASSERT_OK(kobjrt_class_add_method(cls, kobjrt_imp(red)));
	ASSERT_OK(kobjrt_class_register(cls));
	EXPECT_EQ(kobjrt_class_add_ivar(cls, "late", u8, KOBJRT_IVAR_PLAIN), -EBUSY);
	EXPECT_EQ(kobjrt_class_register(cls), -EBUSY);

	obj = kobjrt_class_new(cls, GFP_KERNEL);
	EXPECT(SEND(obj, colour) == 30 && SEND(obj, width) == 1);
	*(struct solid **)((void *)obj + held) = kobjrt_new(solid, GFP_KERNEL);
	kobjrt_release_sync(obj);
	EXPECT_EQ(kobjrt_instance_count(kobjrt_class(solid)), 0);
}

static void dispose_needs_it_unused(struct kunit *test)
{
	struct kobjrt_class *cls = kobjrt_class_create(kobjrt_class(shape), "brief"), *other;
	struct kobjrt_object *obj;

	ASSERT_OK(kobjrt_class_register(cls));
	EXPECT_ERR(kobjrt_class_create(kobjrt_class(shape), "brief"), -EEXIST);
	obj = kobjrt_class_new(cls, GFP_KERNEL);
	EXPECT_EQ(kobjrt_class_dispose(cls), -EBUSY);
	kobjrt_release(obj);
	other = kobjrt_class_create(cls, "briefer");
	EXPECT_EQ(kobjrt_class_dispose(cls), -EBUSY);
	EXPECT_EQ(kobjrt_class_dispose(other), 0);
	other = kobjrt_class_get("brief");
	EXPECT_EQ(kobjrt_class_dispose(cls), -EBUSY);
	kobjrt_class_put(other);
	EXPECT_EQ(kobjrt_class_dispose(cls), 0);

	EXPECT_ERR(kobjrt_class_get("brief"), -ENOENT);
	subclass(test, kobjrt_class(shape), "brief");
	EXPECT_EQ(kobjrt_class_dispose(kobjrt_class(square)), -EINVAL);
}

static void add_and_replace(struct kunit *test)
{
	struct kobjrt_class *cls = subclass(test, kobjrt_class(shape), "changed");
	struct kobjrt_object *obj = new_for_case(test, subclass(test, cls, "heir"));

	EXPECT_EQ(kobjrt_class_add_method(kobjrt_class(shape), kobjrt_imp(wide)), -EEXIST);
	EXPECT_EQ(kobjrt_class_add_method(cls, kobjrt_imp(wide)), 0);
	EXPECT_EQ(SEND(obj, width), 10);
	EXPECT_EQ(kobjrt_class_add_method(cls, kobjrt_imp(wider)), -EEXIST);
	EXPECT_EQ(kobjrt_class_replace_method(cls, kobjrt_imp(wider)), 0);
	EXPECT_EQ(SEND(obj, width), 20);
	EXPECT_EQ(kobjrt_class_add_method(cls, kobjrt_imp(round_colour)), -EINVAL);
	EXPECT_EQ(kobjrt_class_add_method(kobjrt_class_of(cls), kobjrt_imp(red)), -EINVAL);
	EXPECT_EQ(kobjrt_class_add_method(cls, &kobjrt_method_shape_height), -EINVAL);
}

static void exchange_undoes_itself(struct kunit *test)
{
	struct square *square = kobjrt_kunit_new(test, square);

	ASSERT_OK(kobjrt_class_exchange(kobjrt_class(shape), width, height));
	EXPECT(SEND(square, width) == 2 && SEND(square, height) == 1);
	ASSERT_OK(kobjrt_class_exchange(kobjrt_class(shape), height, width));
	EXPECT(SEND(square, width) == 1 && SEND(square, height) == 2);
	EXPECT_EQ(kobjrt_class_exchange(kobjrt_class(circle), width, height), -ENOENT);
}

static void send_width(void *shape)
{
	((struct shape *)shape)->sides += SEND((struct shape *)shape, width);
}

static void every_cpu_sees_a_change(struct kunit *test)
{
	struct kobjrt_class *cls = subclass(test, kobjrt_class(shape), "changed");
	struct shape *shape = kobjrt_cast(new_for_case(test, cls), shape);
	int cpu;

	for (int i = 0; i < 20; i++) {
		ASSERT_OK(kobjrt_class_replace_method(cls, widths[i & 1]));
		shape->sides = 0;
		for_each_online_cpu(cpu)
			smp_call_function_single(cpu, send_width, shape, true);
		EXPECT_EQ(shape->sides, num_online_cpus() * (i & 1 ? 10 : 20));
	}
}

static void change_of_class(struct kunit *test)
{
	struct square *obj = kobjrt_kunit_new(test, square);

	ASSERT_OK(kobjrt_set_class(obj, kobjrt_class(circle)));
	EXPECT(SEND(obj, width) == 3 && kobjrt_is_member_of(obj, kobjrt_class(circle)));
	EXPECT_EQ(kobjrt_instance_count(kobjrt_class(square)), 0);
	EXPECT_EQ(kobjrt_instance_count(kobjrt_class(circle)), 1);
	EXPECT_EQ(kobjrt_set_class(obj, kobjrt_class(solid)), -EINVAL);
	EXPECT_EQ(kobjrt_set_class(obj, kobjrt_class(kobjrt_object)), -EINVAL);
	EXPECT_EQ(kobjrt_set_class(obj, kobjrt_class_of(kobjrt_class(square))), -EINVAL);
	kobjrt_kunit_override(test, obj, kobjrt_imp(round_colour));
	EXPECT_EQ(kobjrt_set_class(obj, kobjrt_class(square)), -EINVAL);
}

static int tell_shape(struct kobjrt_class *cls, void *unused)
{
	if (kobjrt_is_subclass(cls, kobjrt_class(shape)))
		tell(kobjrt_class_name(cls));
	return cls == kobjrt_class(circle) ? 7 : 0;
}

static int is_circles_width(const struct kobjrt_method *method, void *count)
{
	*(int *)count += method == &kobjrt_method_circle_width ? 100 : 1;
	return 0;
}

static void iteration(struct kunit *test)
{
	int count = 0;

	EXPECT_EQ(kobjrt_for_each_class(tell_shape, NULL), 7);
	EXPECT_STORY("shape square circle");
	kobjrt_for_each_method(kobjrt_class(circle), is_circles_width, &count);
	EXPECT_EQ(count, 102);
}

static void a_wide_change_waits_for_nothing(struct kunit *test)
{
	struct kobjrt_class *top = subclass(test, kobjrt_class(shape), "top"), *cls;
	struct kobjrt_object *obj;
	struct helper *witness;
	char name[16];

	for (int i = 0; i < 1000; i++) {
		snprintf(name, sizeof(name), "sub%d", i);
		cls = subclass(test, top, name);
		ASSERT_OK(kobjrt_class_add_method(cls, kobjrt_imp(red)));
	}
	obj = new_for_case(test, cls);
	witness = stall_grace_periods(test);
	ASSERT_OK(kobjrt_class_add_method(top, kobjrt_imp(wide)));
	EXPECT_EQ(kobjrt_send(obj, width), 10);
	EXPECT(!completion_done(&witness->done));
}

static void changes_during_a_stall_stay_bounded(struct kunit *test)
{
	struct kobjrt_class *cls = subclass(test, kobjrt_class(shape), "small");
	struct kobjrt_object *obj = new_for_case(test, subclass(test, cls, "smaller"));
	struct helper *witness;
	int wrong = 0;

	/* Patching would only slow this down. */
	kobjrt_set_binding(false);
	witness = stall_grace_periods(test);
	for (int i = 0; i < 100000; i++)
		wrong += kobjrt_class_replace_method(cls, widths[i & 1]) ||
			 kobjrt_send(obj, width) != (i & 1 ? 10 : 20);
	EXPECT_EQ(wrong, 0);
	EXPECT(!completion_done(&witness->done));
	KUNIT_EXPECT_LT(test, kobjrt_test_census(false).retired_bytes, SZ_2M);
}

DEFINE_SEND_MODES();

static struct kunit_case cases[] = {
	IN_EACH_MODE(create_with_ivars),
	KUNIT_CASE(dispose_needs_it_unused),
	IN_EACH_MODE(add_and_replace),
	IN_EACH_MODE(exchange_undoes_itself),
	IN_EACH_MODE(every_cpu_sees_a_change),
	IN_EACH_MODE(change_of_class),
	KUNIT_CASE(iteration),
	KUNIT_CASE_SLOW(a_wide_change_waits_for_nothing),
	KUNIT_CASE_SLOW(changes_during_a_stall_stay_bounded),
	{}
};

TEST_SUITE("runtime", cases, shape, square, circle, solid);
