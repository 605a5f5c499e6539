// SPDX-License-Identifier: GPL-2.0
/* Random changes to a random hierarchy, checked against a naive walk of a model's own lists. */
#include <linux/prandom.h>
#include "common.h"

#define NR_CLASSES	24
#define NR_SELECTORS	6
#define NR_VARIANTS	3

static unsigned int seed = 1, steps = 400;
module_param(seed, uint, 0);
MODULE_PARM_DESC(seed, "Of the random operations");
module_param(steps, uint, 0);
MODULE_PARM_DESC(steps, "How many to make");

TEST_CLASS(origin, kobjrt_object);
KOBJRT_DEFINE_CLASS(origin, kobjrt_object);

/* Variant v of selector s answers 10 * s + v. */
#define SELECTOR(c, s)							\
	KOBJRT_DECLARE_ATOMIC_SELECTOR(origin, int, ask##s);		\
	KOBJRT_DEFINE_SELECTOR(ask##s, KOBJRT_DEFAULTS_TO(0));		\
	IMP_RETURNS(ask##s##_1, origin, ask##s, 10 * (s) + 1);		\
	IMP_RETURNS(ask##s##_2, origin, ask##s, 10 * (s) + 2);		\
	IMP_RETURNS(ask##s##_3, origin, ask##s, 10 * (s) + 3);
#define VARIANTS(c, s) { kobjrt_imp(ask##s##_1), kobjrt_imp(ask##s##_2), kobjrt_imp(ask##s##_3) },
#define ASK(obj, s) SEND(obj, ask##s),
#define SELECTORS(m, c) __KOBJRT_EACH(m, c, 0, 1, 2, 3, 4, 5)

SELECTORS(SELECTOR, _)
static struct kobjrt_method *const variants[NR_SELECTORS][NR_VARIANTS] = { SELECTORS(VARIANTS, _) };

/* It adds 100 to whatever origin has for ask0. */
KOBJRT_DECLARE_CATEGORY(extra, origin);
RETURNS(extra, ask0, 100 + kobjrt_next(ask0));
KOBJRT_DEFINE_CATEGORY(extra, KOBJRT_METHODS(ask0));
KOBJRT_DEFINE_BUNDLE(extra_bundle, extra);

/* Answers are 0 for none. The first class is origin, and each has one instance. */
static struct model {
	struct kobjrt_class *cls;
	struct kobjrt_object *obj;
	struct model *parent;
	int own[NR_SELECTORS];
	int overridden[NR_SELECTORS];
} models[NR_CLASSES];

static bool has_extra;
static struct rnd_state random;

static unsigned int below(unsigned int limit)
{
	return prandom_u32_state(&random) % limit;
}

static int expected_answer(const struct model *model, int s)
{
	if (model->overridden[s])
		return model->overridden[s];
	while (model->parent && !model->own[s])
		model = model->parent;
	return model->own[s] + (has_extra && !s && !model->parent ? 100 : 0);
}

static void check(struct kunit *test, const struct model *model, unsigned int step)
{
	int answers[] = { SELECTORS(ASK, model->obj) };

	for (int s = 0; s < NR_SELECTORS; s++) {
		int expected = expected_answer(model, s);

		if (answers[s] != expected ||
		    kobjrt_responds_to(model->obj, variants[s][0]->sel) != !!expected)
			KUNIT_ASSERT_TRUE_MSG(test, false,
					      "seed %u step %u: %s ask%d gave %d, not %d",
					      seed, step, kobjrt_class_name(model->cls), s,
					      answers[s], expected);
	}
}

static void create(struct kunit *test, struct model *model)
{
	struct model *parent = &models[below(NR_CLASSES)];
	char name[32];

	snprintf(name, sizeof(name), "model%td", model - models);
	*model = (struct model){ .parent = parent->cls ? parent : models };
	model->cls = kobjrt_class_create(model->parent->cls, name);
	ASSERT_OK(kobjrt_class_register(model->cls));
	model->obj = kobjrt_class_new(model->cls, GFP_KERNEL);
}

static bool has_child(const struct model *model)
{
	for (int i = 0; i < NR_CLASSES; i++)
		if (models[i].cls && models[i].parent == model)
			return true;
	return false;
}

static void dispose(struct kunit *test, struct model *model)
{
	if (!model->cls || !model->parent || has_child(model))
		return;
	kobjrt_release_sync(model->obj);
	EXPECT_EQ(kobjrt_class_dispose(model->cls), 0);
	model->cls = NULL;
}

static void change(struct kunit *test, struct model *model)
{
	int s = below(NR_SELECTORS), t = below(NR_SELECTORS), v = below(NR_VARIANTS);
	struct kobjrt_method *method = variants[s][v];
	int answer = 10 * s + v + 1, err;

	switch (below(6)) {
	case 0:
		EXPECT_EQ(kobjrt_class_replace_method(model->cls, method), 0);
		model->own[s] = answer;
		break;
	case 1:
		if (model->own[s])
			break;
		EXPECT_EQ(kobjrt_class_add_method(model->cls, method), 0);
		model->own[s] = answer;
		break;
	case 2:
		if (!model->own[s] || !model->own[t])
			break;
		err = __kobjrt_class_exchange(model->cls, method->sel, variants[t][0]->sel,
					      THIS_MODULE);
		EXPECT_EQ(err, 0);
		swap(model->own[s], model->own[t]);
		break;
	case 3:
		if (model->overridden[s])
			err = kobjrt_unoverride(model->obj,
						variants[s][model->overridden[s] % 10 - 1]);
		else
			err = kobjrt_override(model->obj, method);
		EXPECT_EQ(err, 0);
		model->overridden[s] = model->overridden[s] ? 0 : answer;
		break;
	case 4:
		dispose(test, model);
		break;
	default:
		if (below(20))
			break;
		EXPECT_EQ(has_extra ? kobjrt_unregister(&extra_bundle) :
			  kobjrt_register(&extra_bundle), 0);
		has_extra = !has_extra;
	}
}

static void clear_models(void *test)
{
	for (int round = 0; round < NR_CLASSES; round++)
		for (int i = 0; i < NR_CLASSES; i++)
			dispose(test, &models[i]);
	kobjrt_release_sync(models[0].obj);
	kobjrt_unregister(&extra_bundle);
	has_extra = false;
}

static void agrees_with_a_naive_walk(struct kunit *test)
{
	/* origin keeps the methods that the last mode gave it. */
	models[0].cls = kobjrt_class(origin);
	models[0].obj = kobjrt_class_new(models[0].cls, GFP_KERNEL);
	memset(models[0].overridden, 0, sizeof(models[0].overridden));
	ASSERT_OK(kunit_add_action_or_reset(test, clear_models, test));
	prandom_seed_state(&random, seed * 3 + send_mode);

	for (unsigned int step = 0; step < steps; step++) {
		struct model *model = &models[below(NR_CLASSES)];

		if (model->cls)
			change(test, model);
		else
			create(test, model);
		/* Every other step runs with whatever the binder has patched so far. */
		if (step & 1)
			kobjrt_selector_bound(kobjrt_selector(ask0));
		for (int i = 0; i < NR_CLASSES; i++)
			if (models[i].cls)
				check(test, &models[i], step);
	}
}

DEFINE_SEND_MODES();

static struct kunit_case cases[] = {
	IN_EACH_MODE(agrees_with_a_naive_walk),
	{}
};

TEST_SUITE("model", cases, origin);
