// SPDX-License-Identifier: GPL-2.0
/* Associated objects. */
#include "side.h"

struct association {
	struct hlist_node of_side;
	const struct kobjrt_key *key;
	struct kobjrt_object __rcu *value;
	struct kobjrt_loan loan;
	struct rcu_head rcu;
};

static __always_inline struct association *find(struct kobjrt_side *side,
						const struct kobjrt_key *key)
{
	struct association *association;

	if (!side)
		return NULL;
	hlist_for_each_entry_rcu(association, &side->associations, of_side,
				 lockdep_is_held(&kobjrt_mutex))
		if (association->key == key)
			return association;
	return NULL;
}

static __always_inline struct kobjrt_object *value_rcu(struct kobjrt_object *obj,
						       const struct kobjrt_key *key)
{
	struct association *association = obj ? find(kobjrt_side_find_rcu(obj), key) : NULL;

	return association ? rcu_dereference(association->value) : NULL;
}

__flatten void *__kobjrt_associated(struct kobjrt_object *obj, const struct kobjrt_key *key)
{
	struct kobjrt_object *value;

	rcu_read_lock();
	value = value_rcu(obj, key);
	rcu_read_unlock();
	return value;
}
EXPORT_SYMBOL_GPL(__kobjrt_associated);

/* A value at 0 has been replaced already, so the retry sees its successor. */
__flatten void *__kobjrt_associated_retain(struct kobjrt_object *obj, const struct kobjrt_key *key)
{
	struct kobjrt_object *value;

	rcu_read_lock();
	do {
		value = value_rcu(obj, key);
	} while (value && !refcount_inc_not_zero(&value->refs));
	rcu_read_unlock();
	return value;
}
EXPORT_SYMBOL_GPL(__kobjrt_associated_retain);

static void dissociate(struct kobjrt_loan *loan)
{
	struct association *association = container_of(loan, struct association, loan);

	hlist_del_rcu(&association->of_side);
	list_del(&loan->of_unit);
	kobjrt_release(kobjrt_protected(association->value));
	kfree_rcu(association, rcu);
}

void kobjrt_associations_teardown(struct kobjrt_side *side)
{
	struct association *association;
	struct hlist_node *next;

	hlist_for_each_entry_safe(association, next, &side->associations, of_side)
		dissociate(&association->loan);
}

/* The value must go with its class's bundle, if that is the key's module's, or else the key. */
static struct kobjrt_unit *lender(const struct kobjrt_key *key, struct kobjrt_object *value)
{
	struct kobjrt_unit *unit = kobjrt_realized_of(value)->unit;

	if (unit->module != key->owner)
		return kobjrt_module_unit(key->owner);
	return unit->removal ? ERR_PTR(-ENODEV) : unit;
}

static struct association *add(struct kobjrt_object *obj, const struct kobjrt_key *key)
{
	struct kobjrt_side *side = kobjrt_side_get(obj);
	struct association *association = side ? kzalloc(sizeof(*association), GFP_KERNEL) : NULL;

	if (!association)
		return NULL;
	association->key = key;
	association->loan.recall = dissociate;
	INIT_LIST_HEAD(&association->loan.of_unit);
	hlist_add_head_rcu(&association->of_side, &side->associations);
	return association;
}

int __kobjrt_associate(struct kobjrt_object *obj, const struct kobjrt_key *key,
		       struct kobjrt_object *value, bool replace)
{
	struct association *association;
	struct kobjrt_object *old;
	struct kobjrt_unit *unit;

	if (IS_ERR(value))
		return PTR_ERR(value);
	if (!kobjrt_is_instance(obj) || (value && !kobjrt_is_instance(value)))
		return kobjrt_refuse(-EINVAL, "key %s is for instances only", key->name);

	guard(kobjrt)();
	association = find(kobjrt_side_find(obj), key);
	if (association && !replace)
		return 0;
	if (!value) {
		if (association)
			dissociate(&association->loan);
		return 0;
	}

	unit = lender(key, value);
	if (IS_ERR(unit))
		return PTR_ERR(unit);
	association = association ?: add(obj, key);
	if (!association)
		return -ENOMEM;
	list_move(&association->loan.of_unit, &unit->holdings);
	/* For __kobjrt_associated_retain(), which may find it after its last release */
	kobjrt_isa_update(value, 0, KOBJRT_ISA_WEAK);
	old = kobjrt_protected(association->value);
	rcu_assign_pointer(association->value, kobjrt_retain(value));
	kobjrt_release(old);
	return 0;
}
EXPORT_SYMBOL_GPL(__kobjrt_associate);
