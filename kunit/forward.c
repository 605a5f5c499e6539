// SPDX-License-Identifier: GPL-2.0
/* The resolver, the forwarding target and the handler. */
#include "common.h"

TEST_CLASS(adder, kobjrt_object, int total;);
TEST_CLASS(relay, kobjrt_object, struct kobjrt_object *target;);
TEST_CLASS(logger, kobjrt_object, struct kobjrt_object *target; struct kobjrt_protocol *protocol;);
TEST_CLASS(meddler, logger);
TEST_SELECTOR(kobjrt_object, int, add, int, u8);
TEST_ATOMIC_SELECTOR(kobjrt_object, int, total);
TEST_SELECTOR(kobjrt_object, void, clear);
TEST_SELECTOR(kobjrt_object, int, lazy);
TEST_SELECTOR(kobjrt_object, int, secret);
KOBJRT_DECLARE_PROTOCOL(sums);
KOBJRT_DEFINE_PROTOCOL(sums, KOBJRT_REQUIRES(add, total, clear));

KOBJRT_METHOD(adder, add, int amount, u8 times)
{
	return self->total += amount * times;
}

KOBJRT_METHOD(adder, clear)
{
	self->total = 0;
}

RETURNS(adder, total, self->total);
RETURNS(adder, secret, 42);
KOBJRT_DEFINE_CLASS(adder, kobjrt_object, KOBJRT_PROTOCOLS(sums),
		    KOBJRT_METHODS(add, total, clear, secret));

IMP_RETURNS(resolved, relay, lazy, 8);

KOBJRT_CLASS_METHOD(relay, kobjrt_resolve, struct kobjrt_selector *sel)
{
	tell("resolve");
	if (sel == kobjrt_selector(lazy))
		kobjrt_class_add_method(self, kobjrt_imp(resolved));
}

KOBJRT_METHOD(relay, kobjrt_forward_target, struct kobjrt_selector *sel)
{
	tell("target");
	return kobjrt_retain(self->target);
}

KOBJRT_METHOD(relay, kobjrt_forward, struct kobjrt_invocation *invocation)
{
	tell("handler");
	return -EOPNOTSUPP;
}

KOBJRT_DEFINE_CLASS(relay, kobjrt_object, KOBJRT_CLASS_METHODS(kobjrt_resolve),
		    KOBJRT_METHODS(kobjrt_forward_target, kobjrt_forward));

/* A logging proxy for any protocol */
KOBJRT_METHOD(logger, kobjrt_forward, struct kobjrt_invocation *invocation)
{
	char line[64];
	int err;

	if (!kobjrt_protocol_has(self->protocol, invocation->sel))
		return -EOPNOTSUPP;
	err = kobjrt_invoke(invocation, self->target);
	kobjrt_invocation_format(invocation, line, sizeof(line));
	if (!err)
		tell(line);
	return err;
}

KOBJRT_DEFINE_CLASS(logger, kobjrt_object, KOBJRT_METHODS(kobjrt_forward));

KOBJRT_METHOD(meddler, kobjrt_forward, struct kobjrt_invocation *invocation)
{
	if (kobjrt_invocation_arg(invocation, 1, int) || kobjrt_invocation_arg(invocation, 2, u8) ||
	    kobjrt_invocation_result(invocation, long))
		return -EINVAL;
	*kobjrt_invocation_arg(invocation, 1, u8) += 1;
	kobjrt_super(kobjrt_forward, invocation);
	*kobjrt_invocation_result(invocation, int) *= -1;
	return 0;
}

KOBJRT_DEFINE_CLASS(meddler, logger, KOBJRT_METHODS(kobjrt_forward));

static void order_of_attempts(struct kunit *test)
{
	struct relay *relay = kobjrt_kunit_new(test, relay);
	struct adder *adder = kobjrt_kunit_new(test, adder);

	EXPECT_EQ(SEND(relay, add, 1, 1), -EOPNOTSUPP);
	EXPECT_STORY("resolve target handler");
	EXPECT_EQ(SEND(relay, total), -EOPNOTSUPP);
	EXPECT_STORY("target handler");

	relay->target = kobjrt_id(adder);
	EXPECT(SEND(relay, add, 2, 3) == 6 && adder->total == 6);
	EXPECT_STORY("resolve target");
	EXPECT(!kobjrt_responds_to(relay, kobjrt_selector(add)));
	EXPECT_EQ(refcount_read(&adder->super.refs), 1);
}

static void resolver_adds_a_method(struct kunit *test)
{
	struct relay *relay = kobjrt_kunit_new(test, relay);

	EXPECT_EQ(kobjrt_send(relay, lazy), 8);
	EXPECT_EQ(kobjrt_send(relay, lazy), 8);
	EXPECT_STORY("resolve");
}

static void cycles_end_in_the_failure_value(struct kunit *test)
{
	struct logger *logger = kobjrt_kunit_new(test, logger);
	struct relay *relay = kobjrt_kunit_new(test, relay);

	relay->target = kobjrt_id(relay);
	EXPECT_EQ(SEND(relay, total), -EOPNOTSUPP);
	logger->protocol = kobjrt_protocol(sums);
	logger->target = kobjrt_id(relay);
	relay->target = kobjrt_id(logger);
	EXPECT_EQ(SEND(logger, total), -EOPNOTSUPP);
}

static void as_many_forwards_as_the_limit(struct kunit *test)
{
	struct kobjrt_object *next = kobjrt_id(kobjrt_kunit_new(test, adder));

	for (int forwards = 1; forwards <= KOBJRT_MAX_FORWARDS + 1; forwards++) {
		struct relay *relay = kobjrt_kunit_new(test, relay);

		relay->target = next;
		next = kobjrt_id(relay);
		EXPECT_EQ(kobjrt_send(relay, total),
			  forwards > KOBJRT_MAX_FORWARDS ? -EOPNOTSUPP : 0);
	}
}

static void logging_proxy(struct kunit *test)
{
	struct logger *logger = kobjrt_kunit_new(test, logger);

	logger->protocol = kobjrt_protocol(sums);
	logger->target = kobjrt_id(kobjrt_kunit_new(test, adder));
	EXPECT_EQ(SEND(logger, add, -5, 200), -1000);
	SEND(logger, clear);
	EXPECT_EQ(SEND(logger, total), 0);
	EXPECT_EQ(SEND(logger, secret), -EOPNOTSUPP);
	EXPECT_STORY("add(-5, 200) = -1000 clear() = void total() = 0");
	logger->target = NULL;
	EXPECT_EQ(SEND(logger, total), -ENODEV);
}

static void handler_changes_the_invocation(struct kunit *test)
{
	struct meddler *meddler = kobjrt_kunit_new(test, meddler);

	meddler->super.protocol = kobjrt_protocol(sums);
	meddler->super.target = kobjrt_id(kobjrt_kunit_new(test, adder));
	EXPECT_EQ(SEND(meddler, add, 10, 2), -30);
}

DEFINE_SEND_MODES();

static struct kunit_case cases[] = {
	IN_EACH_MODE(order_of_attempts),
	KUNIT_CASE(resolver_adds_a_method),
	IN_EACH_MODE(cycles_end_in_the_failure_value),
	KUNIT_CASE(as_many_forwards_as_the_limit),
	IN_EACH_MODE(logging_proxy),
	IN_EACH_MODE(handler_changes_the_invocation),
	{}
};

TEST_SUITE("forward", cases, adder, relay, logger, meddler);
