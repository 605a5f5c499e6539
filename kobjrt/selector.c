// SPDX-License-Identifier: GPL-2.0
/* The registry of selectors. One is in it for as long as something registered names it. */
#include <linux/bitmap.h>
#include <linux/ctype.h>
#include <linux/hashtable.h>
#include <linux/jhash.h>
#include "internal.h"

static DEFINE_HASHTABLE(selectors, 12);
/* A multiple of 32 is never given out: in a small cache its home would be the header. */
static DECLARE_BITMAP(ids, KOBJRT_NR_IDS) = {
	[0 ... KOBJRT_NR_IDS / BITS_PER_LONG - 1] = ~0UL / U32_MAX
};

static unsigned int nr_selectors;

/* An identifier needs no escaping in debugfs, a graph or a log line. */
int kobjrt_check_name(const char *kind, const char *name)
{
	size_t length = 0;

	if (!name)
		return kobjrt_refuse(-EINVAL, "a %s has no name", kind);
	while (isascii(name[length]) && (isalnum(name[length]) || name[length] == '_'))
		length++;
	if (!length || name[length] || isdigit(name[0]))
		return kobjrt_refuse(-EINVAL, "%s name \"%*pE\" is not a C identifier", kind,
				     (int)strnlen(name, KOBJRT_MAX_NAME), name);
	if (length > KOBJRT_MAX_NAME)
		return kobjrt_refuse(-ENAMETOOLONG, "%s name %.32s... has more than %d characters",
				     kind, name, KOBJRT_MAX_NAME);
	return 0;
}

u32 kobjrt_name_hash(const char *name)
{
	return jhash(name, strlen(name), 0);
}

int kobjrt_selector_use(struct kobjrt_selector *sel)
{
	int err;

	lockdep_assert_held(&kobjrt_mutex);
	if (sel->nr_uses) {
		sel->nr_uses++;
		return 0;
	}

	err = kobjrt_check_name(sel->is_protocol ? "protocol" : "selector", sel->name);
	if (err)
		return err;
	if (nr_selectors == KOBJRT_MAX_SELECTORS)
		return kobjrt_refuse(-ENOSPC, "no room for selector %s: the limit is %d",
				     sel->name, KOBJRT_MAX_SELECTORS);

	sel->id = find_first_zero_bit(ids, KOBJRT_NR_IDS);
	__set_bit(sel->id, ids);
	/*
	 * A module's selectors get neighbouring ids. An odd multiplier keeps those
	 * from sharing a bucket, and spreads them so that two such runs interleave.
	 */
	WRITE_ONCE(sel->hash, sel->id * GOLDEN_RATIO_32 * (u32)sizeof(struct kobjrt_bucket));
	INIT_LIST_HEAD(&sel->methods);
	hash_add(selectors, &sel->by_name, kobjrt_name_hash(sel->name));
	sel->nr_uses = 1;
	nr_selectors++;
	return 0;
}

void kobjrt_selector_unuse(struct kobjrt_selector *sel)
{
	if (--sel->nr_uses)
		return;
	hash_del(&sel->by_name);
	__clear_bit(sel->id, ids);
	nr_selectors--;
}

int kobjrt_selectors_use(struct kobjrt_selector *const *list)
{
	for (int i = 0; list && list[i]; i++) {
		int err = kobjrt_selector_use(list[i]);

		if (err) {
			while (i--)
				kobjrt_selector_unuse(list[i]);
			return err;
		}
	}
	return 0;
}

void kobjrt_selectors_unuse(struct kobjrt_selector *const *list)
{
	struct kobjrt_selector *sel;

	kobjrt_for_each(sel, list)
		kobjrt_selector_unuse(sel);
}

/* Protocols' markers are visited too. */
void kobjrt_selectors_walk(void (*fn)(struct kobjrt_selector *sel, void *data), void *data)
{
	struct kobjrt_selector *sel;
	int bucket;

	lockdep_assert_held(&kobjrt_mutex);
	hash_for_each(selectors, bucket, sel, by_name)
		fn(sel, data);
}

unsigned int kobjrt_selector_count(void)
{
	return nr_selectors;
}

static bool defined_in(const struct kobjrt_selector *sel, const char *module, size_t length)
{
	return !strncmp(sel->owner->name, module, length) && !sel->owner->name[length];
}

struct kobjrt_selector *__kobjrt_selector_get(const char *name, struct module *user)
{
	const char *colon = strchr(name, ':');
	const char *bare = colon ? colon + 1 : name;
	struct kobjrt_selector *sel, *found = NULL;

	guard(kobjrt)();
	hash_for_each_possible(selectors, sel, by_name, kobjrt_name_hash(bare)) {
		if (sel->is_protocol || strcmp(sel->name, bare) ||
		    (colon && !defined_in(sel, name, colon - name)))
			continue;
		if (found)
			return ERR_PTR(-ENOTUNIQ);
		found = sel;
	}
	/* A module whose init fails is freed whatever its count. */
	if (!found || (found->owner != user && (found->owner->state != MODULE_STATE_LIVE ||
						!try_module_get(found->owner))))
		return ERR_PTR(-ENOENT);
	return found;
}
EXPORT_SYMBOL_GPL(__kobjrt_selector_get);

void __kobjrt_selector_put(struct kobjrt_selector *sel, struct module *user)
{
	if (!IS_ERR_OR_NULL(sel) && sel->owner != user)
		module_put(sel->owner);
}
EXPORT_SYMBOL_GPL(__kobjrt_selector_put);
