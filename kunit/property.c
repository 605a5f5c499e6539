// SPDX-License-Identifier: GPL-2.0
/* Properties. */
#include "common.h"

TEST_CLASS(fan, kobjrt_object, u8 speed; s16 trim; bool on; u64 serial; int tenths;);
TEST_CLASS(quiet_fan, fan, u32 noise;);

KOBJRT_DECLARE_PROPERTY(fan, u8, speed);
KOBJRT_DECLARE_PROPERTY(fan, s16, trim);
KOBJRT_DECLARE_PROPERTY(fan, bool, on);
KOBJRT_DECLARE_PROPERTY(fan, u64, serial);
KOBJRT_DECLARE_PROPERTY(fan, int, degrees);
KOBJRT_DECLARE_PROPERTY(quiet_fan, u32, noise);

static int get_degrees(struct fan *self, int *degrees)
{
	*degrees = self->tenths / 10;
	return 0;
}

static int set_degrees(struct fan *self, int degrees)
{
	self->tenths = degrees * 10;
	return degrees == 13 ? -EIO : 0;
}

KOBJRT_DEFINE_PROPERTY(fan, speed, KOBJRT_BACKED_BY(speed), KOBJRT_RANGE(1, 100));
KOBJRT_DEFINE_PROPERTY(fan, trim, KOBJRT_BACKED_BY(trim));
KOBJRT_DEFINE_PROPERTY(fan, on, KOBJRT_BACKED_BY(on));
KOBJRT_DEFINE_PROPERTY(fan, serial, KOBJRT_BACKED_BY(serial), KOBJRT_READ_ONLY);
KOBJRT_DEFINE_PROPERTY(fan, degrees, KOBJRT_GETTER(get_degrees), KOBJRT_SETTER(set_degrees));
KOBJRT_DEFINE_CLASS(fan, kobjrt_object, KOBJRT_PROPERTIES(speed, trim, on, serial, degrees));

KOBJRT_METHOD(quiet_fan, fan_set_speed, u8 speed)
{
	return kobjrt_super(fan_set_speed, speed / 2);
}

KOBJRT_DEFINE_PROPERTY(quiet_fan, noise, KOBJRT_BACKED_BY(noise));
KOBJRT_DEFINE_CLASS(quiet_fan, fan, KOBJRT_PROPERTIES(noise), KOBJRT_METHODS(fan_set_speed));

static void accessors_are_methods(struct kunit *test)
{
	struct quiet_fan *quiet = kobjrt_kunit_new(test, quiet_fan);
	struct fan *fan = kobjrt_kunit_new(test, fan);
	int degrees;
	u8 speed;

	EXPECT_EQ(kobjrt_send(fan, fan_set_speed, 100), 0);
	EXPECT_EQ(kobjrt_send(fan, fan_set_speed, 101), -ERANGE);
	EXPECT_EQ(kobjrt_send(fan, fan_set_speed, 0), -ERANGE);
	EXPECT(!kobjrt_send(fan, fan_get_speed, &speed) && speed == 100);
	EXPECT_EQ(kobjrt_send(fan, fan_set_serial, 1), -EPERM);
	EXPECT(!kobjrt_send(fan, fan_set_degrees, -4) && fan->tenths == -40);
	EXPECT(!kobjrt_send(fan, fan_get_degrees, &degrees) && degrees == -4);
	EXPECT(!kobjrt_set(quiet, "speed", 50) && quiet->super.speed == 25);
}

static void by_name_with_a_type_check(struct kunit *test)
{
	struct fan *fan = kobjrt_kunit_new(test, fan), *none = NULL;
	bool on = true;
	int wide = 77;
	s16 trim;

	EXPECT(!kobjrt_set(fan, "trim", -32768) && !kobjrt_get(fan, "trim", &trim) &&
	       trim == -32768);
	EXPECT_EQ(kobjrt_set(fan, "trim", -32769), -ERANGE);
	EXPECT_EQ(kobjrt_set(fan, "trim", 32768), -ERANGE);
	EXPECT_EQ(kobjrt_set(fan, "trim", U64_MAX), -ERANGE);
	EXPECT_EQ(kobjrt_set(fan, "speed", 257), -ERANGE);
	EXPECT_EQ(kobjrt_set(fan, "speed", -1), -ERANGE);
	EXPECT(kobjrt_get(fan, "trim", &wide) == -EINVAL && wide == 77);
	EXPECT_EQ(kobjrt_set(fan, "speed", on), -EINVAL);
	EXPECT_EQ(kobjrt_set(fan, "on", 2), -EINVAL);
	EXPECT(!kobjrt_set(fan, "on", on) && fan->on);
	EXPECT(!kobjrt_set(fan, "on", false) && !fan->on);
	EXPECT_EQ(kobjrt_set(fan, "serial", 1), -EPERM);
	EXPECT_EQ(kobjrt_set(fan, "degrees", 13), -EIO);
	EXPECT_EQ(kobjrt_set(fan, "noise", 1), -ENOENT);
	EXPECT_EQ(kobjrt_set(none, "speed", 1), -ENODEV);
}

static void as_people_type_them(struct kunit *test)
{
	struct fan *fan = kobjrt_kunit_new(test, fan);
	char text[32];

	EXPECT(!kobjrt_set_text(fan, "speed", "0x10\n") && fan->speed == 16);
	EXPECT(!kobjrt_set_text(fan, "speed", " 17 \r\n") && fan->speed == 17);
	EXPECT(!kobjrt_set_text(fan, "trim", "-5") && fan->trim == -5);
	EXPECT(!kobjrt_set_text(fan, "on", "Y\n") && fan->on);
	EXPECT(!kobjrt_set_text(fan, "on", "off") && !fan->on);
	EXPECT_EQ(kobjrt_set_text(fan, "speed", "fast"), -EINVAL);
	EXPECT_EQ(kobjrt_set_text(fan, "speed", ""), -EINVAL);
	EXPECT_EQ(kobjrt_set_text(fan, "speed", "-1"), -ERANGE);
	EXPECT_EQ(kobjrt_set_text(fan, "speed", "99999999999999999999"), -ERANGE);
	EXPECT_EQ(kobjrt_get_text(fan, "trim", text, sizeof(text)), 3);
	KUNIT_EXPECT_STREQ(test, text, "-5\n");
	fan->serial = U64_MAX;
	kobjrt_get_text(fan, "serial", text, sizeof(text));
	KUNIT_EXPECT_STREQ(test, text, "18446744073709551615\n");
}

static int count_property(const struct kobjrt_property *property, void *count)
{
	++*(int *)count;
	return 0;
}

static void lookup_searches_upwards(struct kunit *test)
{
	bool writable;
	int count = 0;
	char type;

	EXPECT_EQ(kobjrt_find_property(kobjrt_class(quiet_fan), "serial", &type, &writable), 0);
	EXPECT(type == 'Q' && !writable);
	EXPECT_EQ(kobjrt_find_property(kobjrt_class(fan), "noise", &type, &writable), -ENOENT);
	kobjrt_for_each_property(kobjrt_class(quiet_fan), count_property, &count);
	EXPECT_EQ(count, 6);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(accessors_are_methods),
	KUNIT_CASE(by_name_with_a_type_check),
	KUNIT_CASE(as_people_type_them),
	KUNIT_CASE(lookup_searches_upwards),
	{}
};

TEST_SUITE("property", cases, fan, quiet_fan);
