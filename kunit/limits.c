// SPDX-License-Identifier: GPL-2.0
/* Each limit, just below and just above. */
#include "common.h"

TEST_CLASS(bulk, kobjrt_object);
TEST_ATOMIC_SELECTOR(bulk, int, model);
IMP_RETURNS(model_imp, bulk, model, 5);
KOBJRT_DEFINE_CLASS(bulk, kobjrt_object);

static void free_array(void *array)
{
	kvfree(array);
}

static void *array_for_case(struct kunit *test, size_t count, size_t size)
{
	void *array = kvcalloc(count, size, GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, array);
	ASSERT_OK(kunit_add_action_or_reset(test, free_array, array));
	return array;
}

static struct kobjrt_selector *make_selectors(struct kunit *test, unsigned int count)
{
	struct kobjrt_selector *selectors = array_for_case(test, count, sizeof(*selectors));
	char (*names)[8] = array_for_case(test, count, sizeof(*names));

	for (unsigned int i = 0; i < count; i++) {
		snprintf(names[i], sizeof(*names), "s%u", i % 100000);
		selectors[i] = (struct kobjrt_selector){
			.stub = kobjrt_stub_model, .invoke = kobjrt_invoke_model, .name = names[i],
			.types = "i@:", .signature = "int ()", .slots = __kobjrt_slots_model,
			.owner = THIS_MODULE,
		};
	}
	return selectors;
}

static void classes(struct kunit *test)
{
	unsigned int room = KOBJRT_MAX_CLASSES - kobjrt_test_census(true).classes;
	struct kobjrt_class **made = array_for_case(test, room, sizeof(*made));
	struct kobjrt_object *obj;
	char name[16];

	KUNIT_ASSERT_GE(test, room, 16000);
	/* Only the last is registered, since debugfs would take most of the time. */
	for (unsigned int i = 0; i < room; i++) {
		snprintf(name, sizeof(name), "c%u", i);
		made[i] = kobjrt_class_create(kobjrt_class(bulk), name);
		KUNIT_ASSERT_NOT_ERR_OR_NULL(test, made[i]);
	}
	EXPECT_ERR(kobjrt_class_create(kobjrt_class(bulk), "one_more"), -ENOSPC);
	ASSERT_OK(kobjrt_class_add_method(made[room - 1], kobjrt_imp(model_imp)) ?:
		  kobjrt_class_register(made[room - 1]));
	obj = kobjrt_class_new(made[room - 1], GFP_KERNEL);
	EXPECT_EQ(kobjrt_send(obj, model), 5);
	kobjrt_release(obj);

	/* The room that a class leaves can be had at once. */
	ASSERT_OK(kobjrt_class_dispose(made[0]));
	made[0] = kobjrt_class_create(kobjrt_class(bulk), "one_more");
	while (room--)
		ASSERT_OK(kobjrt_class_dispose(made[room]));
}

static void selectors(struct kunit *test)
{
	unsigned int room = KOBJRT_MAX_SELECTORS - kobjrt_test_census(true).selectors;
	struct kobjrt_selector *made = make_selectors(test, room + 1);
	struct kobjrt_item *items = array_for_case(test, room + 2, sizeof(*items));
	struct kobjrt_bundle bundle = { KOBJRT_ABI, THIS_MODULE, items };

	KUNIT_ASSERT_GE(test, room, 32000);
	for (unsigned int i = 0; i <= room; i++)
		items[i] = (struct kobjrt_item){ KOBJRT_ITEM_SELECTOR, &made[i] };
	EXPECT_EQ(kobjrt_register(&bundle), -ENOSPC);
	items[room].kind = KOBJRT_ITEM_END;
	ASSERT_OK(kobjrt_register(&bundle));
	EXPECT_SAME(kobjrt_selector_get("s31999"), &made[31999]);
	EXPECT_EQ(kobjrt_unregister(&bundle), 0);
}

/* A class with @count methods, for every @stride'th of @count * @stride registered selectors */
static int try_methods(struct kunit *test, unsigned int count, unsigned int stride)
{
	struct kobjrt_selector *made = make_selectors(test, count * stride);
	struct kobjrt_item *items = array_for_case(test, count * stride + 2, sizeof(*items));
	struct kobjrt_method *methods = array_for_case(test, count, sizeof(*methods));
	struct kobjrt_method **list = array_for_case(test, count + 1, sizeof(*list));
	struct kobjrt_class_desc desc = kobjrt_desc_bulk;
	struct kobjrt_class_ref ref = { .desc = &desc };
	struct kobjrt_bundle bundle = { KOBJRT_ABI, THIS_MODULE, items };
	struct kobjrt_object *obj;
	unsigned int wrong = 0;
	int err;

	desc.name = "wide";
	desc.members.methods[0] = list;
	for (unsigned int i = 0; i < count * stride; i++)
		items[i] = (struct kobjrt_item){ KOBJRT_ITEM_SELECTOR, &made[i] };
	items[count * stride] = (struct kobjrt_item){ KOBJRT_ITEM_CLASS, &ref };
	for (unsigned int i = 0; i < count; i++) {
		/* Never called: each IMP is only an address to be found again. */
		methods[i] = (struct kobjrt_method){ &made[i * stride], "i@:", &methods[i] };
		list[i] = &methods[i];
	}
	err = kobjrt_register(&bundle);
	if (err)
		return err;

	obj = kobjrt_class_new(ref.cls, GFP_KERNEL);
	for (unsigned int i = 0; i < count * stride; i++) {
		void *expected = i % stride ? made[i].stub : &methods[i / stride];

		wrong += kobjrt_msg_lookup(obj, &made[i]) != expected;
		wrong += __kobjrt_c_lookup(obj, &made[i]) != expected;
	}
	EXPECT_EQ(wrong, 0);
	kobjrt_release(obj);
	return kobjrt_unregister(&bundle);
}

static void methods(struct kunit *test)
{
	/* The root's kobjrt_describe is one of them. */
	EXPECT_EQ(try_methods(test, KOBJRT_MAX_METHODS - 1, 1), 0);
	EXPECT_EQ(try_methods(test, KOBJRT_MAX_METHODS, 1), -E2BIG);
}

static void selectors_that_collide(struct kunit *test)
{
	EXPECT_EQ(try_methods(test, 40, 64), 0);
}

static void depth(struct kunit *test)
{
	struct kobjrt_class *cls = kobjrt_class(bulk), *top = NULL;
	struct kobjrt_object *obj;
	char name[16];

	for (int level = 2; level <= KOBJRT_MAX_DEPTH; level++) {
		snprintf(name, sizeof(name), "level%d", level);
		cls = class_for_case(test, cls, name);
		ASSERT_OK(kobjrt_class_register(cls));
		top = top ?: cls;
	}
	EXPECT_ERR(kobjrt_class_create(cls, "too_deep"), -E2BIG);
	obj = new_for_case(test, cls);
	ASSERT_OK(kobjrt_class_add_method(top, kobjrt_imp(model_imp)));
	EXPECT(kobjrt_send(obj, model) == 5 && kobjrt_is_kind_of(obj, top));
}

static void ivars(struct kunit *test)
{
	struct kobjrt_class *cls = class_for_case(test, kobjrt_class(bulk), "stuffed");
	char name[16];

	for (int i = 0; i <= KOBJRT_MAX_IVARS; i++) {
		snprintf(name, sizeof(name), "i%d", i);
		EXPECT_EQ(kobjrt_class_add_ivar(cls, name, u8, KOBJRT_IVAR_PLAIN),
			  i < KOBJRT_MAX_IVARS ? 8 + i : -E2BIG);
	}
}

static void protocol_inheritance(struct kunit *test)
{
	const int count = KOBJRT_MAX_ADOPTION + 1;
	struct kobjrt_protocol *made = array_for_case(test, count, sizeof(*made));
	struct kobjrt_protocol *(*parents)[2] = array_for_case(test, count, sizeof(*parents));
	struct kobjrt_item items[2] = { { KOBJRT_ITEM_PROTOCOL, &made[count - 1] } };
	struct kobjrt_bundle bundle = { KOBJRT_ABI, THIS_MODULE, items };

	for (int i = 0; i < count; i++) {
		made[i].marker.name = "nested";
		made[i].marker.owner = THIS_MODULE;
		made[i].marker.is_protocol = true;
		parents[i][0] = i ? &made[i - 1] : NULL;
		made[i].members.protocols = parents[i];
	}
	EXPECT_EQ(kobjrt_register(&bundle), -E2BIG);
	items[0].def = &made[count - 2];
	EXPECT_EQ(kobjrt_register(&bundle) ?: kobjrt_unregister(&bundle), 0);
}

static struct kunit_case cases[] = {
	KUNIT_CASE_SLOW(classes),
	KUNIT_CASE_SLOW(selectors),
	KUNIT_CASE_SLOW(methods),
	KUNIT_CASE(selectors_that_collide),
	KUNIT_CASE(depth),
	KUNIT_CASE(ivars),
	KUNIT_CASE(protocol_inheritance),
	{}
};

TEST_SUITE("limits", cases, bulk);
