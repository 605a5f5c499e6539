// SPDX-License-Identifier: GPL-2.0
/*
 * Revocation. The isa is pointed at the empty cache, so every send takes the
 * slow path, which admits only the object's own teardown. The waiting is that
 * of unit.c, on a count of the object's own.
 */
#include "trace.h"

struct workqueue_struct *kobjrt_revoke_wq;

static bool holds_pass(const struct kobjrt_revocable *obj)
{
	const struct kobjrt_pass *pass;

	/* Pairs with kobjrt_pass_new(). */
	for (pass = &obj->pass; pass; pass = smp_load_acquire(&pass->next))
		if (READ_ONCE(pass->context) == kobjrt_this_context())
			return true;
	return false;
}

/**
 * kobjrt_admits() - whether the caller's sends would reach an object's methods
 * @obj: the object
 *
 * Context: Any context.
 * Return: true unless @obj is revoked or its class is leaving, and the caller
 * is no part of its teardown.
 */
bool kobjrt_admits(struct kobjrt_object *obj)
{
	u32 isa = READ_ONCE(obj->isa);
	struct kobjrt_realized *realized = kobjrt_realized_at(isa);
	struct kobjrt_revocable *parent;

	if (likely(!__kobjrt_is_revoked(obj) && !kobjrt_flagged(realized, KOBJRT_CLASS_DYING)))
		return true;
	if ((isa & KOBJRT_ISA_ZOMBIE) || kobjrt_flagged(realized, KOBJRT_CLASS_GONE))
		return false;
	/* Nobody but a destructor has an object whose count is 0. */
	if (!refcount_read(&obj->refs))
		return true;
	if (kobjrt_flagged(realized, KOBJRT_CLASS_DYING))
		return false;
	parent = kobjrt_revocable(obj)->parent;
	return holds_pass(kobjrt_revocable(obj)) || (parent && holds_pass(parent));
}
EXPORT_SYMBOL_GPL(kobjrt_admits);

/* One that is good for @obj's whole family, and freed with its head. Calls do not overlap. */
struct kobjrt_pass *kobjrt_pass_new(struct kobjrt_revocable *obj)
{
	struct kobjrt_pass *pass = kzalloc(sizeof(*pass), GFP_KERNEL);
	struct kobjrt_revocable *head = obj->parent ?: obj;

	if (!pass)
		return NULL;
	pass->next = head->pass.next;
	/* Pairs with holds_pass(). */
	smp_store_release(&head->pass.next, pass);
	return pass;
}

/* Make later sends fail, and wake the sleepers. */
void kobjrt_revoke_begin(struct kobjrt_revocable *obj)
{
	u32 old;

	/* Counted from before the flag, so that a second revoker waits for the cancel. */
	__kobjrt_count_in(obj->calls);
	old = kobjrt_isa_update(&obj->super, KOBJRT_ISA_VIEW,
				KOBJRT_VIEW_REVOKED | KOBJRT_ISA_CANCELLED);
	if (!(old & KOBJRT_ISA_CANCELLED)) {
		trace_kobjrt_revoke(&obj->super);
		kobjrt_cancel_perform(obj, NULL);
		kobjrt_pass_take(&obj->pass);
		kobjrt_send(obj, kobjrt_cancel);
		kobjrt_pass_drop(&obj->pass);
	}
	__kobjrt_count_out(obj->calls);
}

/* After a grace period, in which every earlier sender has counted itself in or finished */
void kobjrt_revoke_finish(struct kobjrt_revocable *obj)
{
	flush_work(&obj->revoke_work);
	kobjrt_calls_drain(obj->calls, kobjrt_name_of(&obj->super));
}

void __kobjrt_revoke(struct kobjrt_revocable *obj)
{
	might_sleep();
	kobjrt_revoke_begin(obj);
	if (kobjrt_broken(KOBJRT_SKIP_REVOKE_WAIT))
		return;
	synchronize_rcu_tasks();
	kobjrt_revoke_finish(obj);
	/* A count-out orders only stores. This orders the methods' loads too. */
	synchronize_rcu();
}
EXPORT_SYMBOL_GPL(__kobjrt_revoke);

/* Nobody waits for this, so waking the sleepers is all that is left to do. */
static void revoke_later(struct work_struct *work)
{
	struct kobjrt_revocable *obj = container_of(work, struct kobjrt_revocable, revoke_work);

	kobjrt_revoke_begin(obj);
	kobjrt_release(obj);
}

void __kobjrt_revoke_async(struct kobjrt_revocable *obj)
{
	u32 old = kobjrt_isa_update(&obj->super, KOBJRT_ISA_VIEW, KOBJRT_VIEW_REVOKED);

	if ((old & KOBJRT_ISA_VIEW) != KOBJRT_VIEW_REVOKED &&
	    refcount_inc_not_zero(&obj->super.refs))
		queue_work(kobjrt_revoke_wq, &obj->revoke_work);
}
EXPORT_SYMBOL_GPL(__kobjrt_revoke_async);

int kobjrt_revocable_init(struct kobjrt_object *obj, gfp_t gfp)
{
	struct kobjrt_revocable *revocable = kobjrt_revocable(obj);

	INIT_WORK(&revocable->revoke_work, revoke_later);
	revocable->calls = kobjrt_alloc_percpu(struct kobjrt_calls, gfp);
	return revocable->calls ? 0 : -ENOMEM;
}

void kobjrt_revocable_teardown(struct kobjrt_object *obj)
{
	struct kobjrt_revocable *revocable = kobjrt_revocable(obj);
	struct kobjrt_pass *pass;

	while ((pass = revocable->pass.next)) {
		revocable->pass.next = pass->next;
		kfree(pass);
	}
	kobjrt_release(revocable->parent);
	free_percpu(revocable->calls);
}
