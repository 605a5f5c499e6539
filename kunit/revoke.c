// SPDX-License-Identifier: GPL-2.0
/* Revocation. */
#include "common.h"

TEST_CLASS(port, kobjrt_revocable, struct completion asleep, wake; bool deaf, slow;);
TEST_ATOMIC_SELECTOR(port, int, ping);
TEST_SELECTOR(port, int, block);
TEST_ATOMIC_SELECTOR(port, int, give_up);
TEST_SELECTOR(port, int, drop_self);

RETURNS(port, ping, 1);

KOBJRT_METHOD(port, block)
{
	complete(&self->asleep);
	wait_for_completion(&self->wake);
	tell("woken");
	return kobjrt_send(self, ping);
}

KOBJRT_METHOD(port, give_up)
{
	kobjrt_revoke_async(self);
	return kobjrt_send(self, ping);
}

KOBJRT_METHOD(port, drop_self)
{
	kobjrt_release(self);
	msleep(50);
	tell("returning");
	return 0;
}

KOBJRT_METHOD(port, kobjrt_cancel)
{
	tell(kobjrt_send(self, ping) == 1 ? "cancel" : "cut-off");
	if (self->slow)
		kobjrt_send(self, block);
	if (!self->deaf)
		complete(&self->wake);
}

KOBJRT_INIT(port)
{
	init_completion(&self->asleep);
	init_completion(&self->wake);
	return 0;
}

KOBJRT_DESTROY(port)
{
	tell(kobjrt_send(self, ping) == 1 ? "destroy" : "cut-off");
}

KOBJRT_DEFINE_CLASS(port, kobjrt_revocable, KOBJRT_HAS_INIT, KOBJRT_HAS_DESTROY,
		    KOBJRT_METHODS(ping, block, give_up, drop_self, kobjrt_cancel));

static int send_block(void *port)
{
	return kobjrt_send((struct port *)port, block);
}

static int revoke(void *port)
{
	kobjrt_revoke((struct port *)port);
	return 0;
}

static void only_teardown_gets_through(struct kunit *test)
{
	struct port *port = kobjrt_new(port, GFP_KERNEL);

	kobjrt_revoke(port);
	kobjrt_revoke(port);
	EXPECT(kobjrt_is_revoked(port) && kobjrt_is_member_of(port, kobjrt_class(port)));
	EXPECT_EQ(SEND(port, ping), -ENODEV);
	EXPECT_EQ(kobjrt_send_as(kobjrt_class(port), port, ping), -ENODEV);
	EXPECT(!kobjrt_responds_to(port, kobjrt_selector(ping)));
	kobjrt_release_sync(port);
	EXPECT_STORY("cancel destroy");
}

static void wakes_and_waits(struct kunit *test)
{
	struct port *port = kobjrt_kunit_new(test, port);
	struct helper *sleeper = start_helper(test, send_block, port);

	wait_for_completion(&port->asleep);
	kobjrt_revoke(port);
	EXPECT_STORY("cancel woken");
	EXPECT_EQ(finish_helper(sleeper), -ENODEV);
}

static void waits_for_its_own_sleepers_only(struct kunit *test)
{
	struct port *stuck = kobjrt_kunit_new(test, port);
	struct helper *revoker;

	stuck->deaf = true;
	start_helper(test, send_block, stuck);
	wait_for_completion(&stuck->asleep);
	revoker = start_helper(test, revoke, stuck);
	kobjrt_revoke(kobjrt_kunit_new(test, port));
	EXPECT(stays_blocked(revoker));
	complete(&stuck->wake);
	EXPECT_EQ(finish_helper(revoker), 0);
}

static void a_second_revoker_waits_for_the_cancel(struct kunit *test)
{
	struct port *port = kobjrt_kunit_new(test, port);
	struct helper *second;

	port->slow = true;
	start_helper(test, revoke, port);
	wait_for_completion(&port->asleep);
	second = start_helper(test, revoke, port);
	EXPECT(stays_blocked(second));
	complete(&port->wake);
	EXPECT_EQ(finish_helper(second), 0);
	EXPECT_STORY("cancel woken");
}

static void give_up_in_irq(void *port)
{
	tell(kobjrt_send((struct port *)port, give_up) == -ENODEV ? "failed" : "reached");
}

static void a_method_asks_for_it(struct kunit *test)
{
	struct port *port = kobjrt_kunit_new(test, port);

	call_in_hardirq(test, give_up_in_irq, port);
	kobjrt_flush();
	EXPECT(strstr(story, "failed") && strstr(story, "cancel"));
	EXPECT_EQ(refcount_read(&kobjrt_id(port)->refs), 1);
}

static void a_method_drops_the_last_reference(struct kunit *test)
{
	kobjrt_send(kobjrt_new(port, GFP_KERNEL), drop_self);
	kobjrt_flush();
	EXPECT_STORY("returning destroy");
}

DEFINE_SEND_MODES();

static struct kunit_case cases[] = {
	IN_EACH_MODE(only_teardown_gets_through),
	KUNIT_CASE(wakes_and_waits),
	KUNIT_CASE(waits_for_its_own_sleepers_only),
	KUNIT_CASE(a_second_revoker_waits_for_the_cancel),
	KUNIT_CASE(a_method_asks_for_it),
	KUNIT_CASE(a_method_drops_the_last_reference),
	{}
};

TEST_SUITE("revoke", cases, port);
