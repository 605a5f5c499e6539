// SPDX-License-Identifier: GPL-2.0
/* The edu sample's logic, with its registers mocked and no hardware. */
#include "../samples/edu/edu.h"
#include "../samples/edu/registers.h"
#include "common.h"

static struct {
	u32 result, causes, status;
	int reads_left;		/* until it is pulled out */
} mock;

KOBJRT_IMP(mock_read, edu, kobjrt_read32, unsigned int offset)
{
	if (mock.reads_left-- <= 0)
		return U32_MAX;
	return offset == EDU_FACTORIAL ? mock.result :
	       offset == EDU_IRQ_STATUS ? mock.causes : mock.status;
}

KOBJRT_IMP(mock_write, edu, kobjrt_write32, unsigned int offset, u32 value)
{
	if (offset == EDU_IRQ_ACK)
		mock.causes &= ~value;
	if (offset == EDU_FACTORIAL)
		for (mock.result = 1; value; value--)
			mock.result *= value;
}

static struct edu *mocked_edu(struct kunit *test)
{
	struct edu *edu = kobjrt_kunit_new(test, edu);

	mock = (typeof(mock)){ .reads_left = INT_MAX };
	kobjrt_kunit_override(test, edu, kobjrt_imp(mock_read));
	kobjrt_kunit_override(test, edu, kobjrt_imp(mock_write));
	return edu;
}

static void computes(struct kunit *test)
{
	struct edu *edu = mocked_edu(test);

	EXPECT(!kobjrt_send(edu, edu_set_factorial, 12) && edu->factorial == 479001600);
	EXPECT_EQ(kobjrt_send(edu, edu_set_factorial, 13), -ERANGE);
}

static void acknowledges_its_own_irqs(struct kunit *test)
{
	struct edu *edu = mocked_edu(test);

	EXPECT_EQ(kobjrt_send(edu, kobjrt_interrupt), IRQ_NONE);
	mock.causes = 0x101;
	EXPECT(kobjrt_send(edu, kobjrt_interrupt) == IRQ_HANDLED && !mock.causes);
}

static void times_out_on_a_stuck_unit(struct kunit *test)
{
	struct edu *edu = mocked_edu(test);

	mock.status = EDU_BUSY;
	EXPECT_EQ(kobjrt_send(edu, edu_set_factorial, 3), -ETIMEDOUT);
}

static void survives_surprise_removal(struct kunit *test)
{
	struct edu *edu = mocked_edu(test);

	ASSERT_OK(kobjrt_send(edu, edu_set_factorial, 4));
	for (int reads = 0; reads < 2; reads++) {
		mock.reads_left = reads;
		EXPECT(kobjrt_send(edu, edu_set_factorial, 5) == -ENODEV && edu->factorial == 24);
	}
	EXPECT_EQ(kobjrt_send(edu, kobjrt_interrupt), IRQ_NONE);
}

static void fails_to_initialise(struct kunit *test)
{
	unsigned long before = kobjrt_instance_count(kobjrt_class(edu));

	kobjrt_kunit_fail_initialiser(test, 2, -ENOMEM);
	EXPECT_ERR(kobjrt_new(edu, GFP_KERNEL), -ENOMEM);
	EXPECT_EQ(kobjrt_instance_count(kobjrt_class(edu)), before);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(computes),
	KUNIT_CASE(acknowledges_its_own_irqs),
	KUNIT_CASE_SLOW(times_out_on_a_stuck_unit),
	KUNIT_CASE(survives_surprise_removal),
	KUNIT_CASE(fails_to_initialise),
	{}
};

TEST_SUITE("edu", cases, edu_set_factorial);
