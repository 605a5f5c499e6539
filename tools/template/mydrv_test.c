// SPDX-License-Identifier: GPL-2.0
/* The driver's logic, tested with no hardware. */
#include <kobjrt/kunit.h>
#include "mydrv.h"

static u32 identity;

KOBJRT_IMP(mock_read32, mydrv, kobjrt_read32, unsigned int offset)
{
	return identity;
}

static void reads_the_generation(struct kunit *test)
{
	struct mydrv *device = kobjrt_kunit_new(test, mydrv);
	u8 generation = 0;

	kobjrt_kunit_override(test, device, kobjrt_imp(mock_read32));
	identity = 0x070000ed;
	KOBJRT_EXPECT_EQ(test, kobjrt_get(device, "generation", &generation), 0);
	KUNIT_EXPECT_EQ(test, generation, 7);

	identity = U32_MAX;
	KOBJRT_EXPECT_EQ(test, kobjrt_get(device, "generation", &generation), -ENODEV);
}

static struct kunit_case cases[] = { KUNIT_CASE(reads_the_generation), {} };
static struct kunit_suite suite = { .name = "mydrv", .test_cases = cases };
kunit_test_suite(suite);

MODULE_DESCRIPTION("Tests of my driver");
MODULE_LICENSE("GPL");
