// SPDX-License-Identifier: GPL-2.0
/* Forwarding, and looking into a captured send. */
#include "trace.h"

/* Recurses through __kobjrt_invoke(), at most KOBJRT_MAX_FORWARDS times. */
int kobjrt_forward_miss(struct kobjrt_invocation *invocation, struct kobjrt_object *obj)
{
	struct kobjrt_selector *sel = invocation->sel;
	struct kobjrt_object *target = NULL;
	int err;

	/* The runtime's own hooks are for the object that it sends them to. */
	if (sel->owner == THIS_MODULE && sel->optional)
		return -EOPNOTSUPP;

	if (kobjrt_responds_to(obj, kobjrt_selector(kobjrt_forward_target)))
		target = kobjrt_send(obj, kobjrt_forward_target, sel);
	if (!IS_ERR_OR_NULL(target)) {
		trace_kobjrt_forward(obj, kobjrt_name_of(obj), sel->name);
		err = kobjrt_invoke(invocation, target);
		kobjrt_release(target);
		return err;
	}

	if (!kobjrt_responds_to(obj, kobjrt_selector(kobjrt_forward)))
		return -EOPNOTSUPP;
	trace_kobjrt_forward(obj, kobjrt_name_of(obj), sel->name);
	return kobjrt_send(obj, kobjrt_forward, invocation);
}

static unsigned int nr_slots(const struct kobjrt_selector *sel)
{
	return strlen(sel->types) - strlen("@:");
}

static char type_of(const struct kobjrt_selector *sel, unsigned int slot)
{
	return sel->types[slot ? slot + strlen("@:") : 0];
}

void *__kobjrt_invocation_slot(const struct kobjrt_invocation *invocation, unsigned int slot,
			       char type, size_t size)
{
	const struct kobjrt_selector *sel = invocation->sel;

	if (slot >= nr_slots(sel) || type_of(sel, slot) != type || sel->slots[slot].size != size)
		return NULL;
	return invocation->frame + sel->slots[slot].offset;
}
EXPORT_SYMBOL_GPL(__kobjrt_invocation_slot);

static u64 load_unsigned(const void *value, size_t size)
{
	switch (size) {
	case 1:
		return *(const u8 *)value;
	case 2:
		return *(const u16 *)value;
	case 4:
		return *(const u32 *)value;
	default:
		return *(const u64 *)value;
	}
}

/* A pointer is hashed, and never followed: the method may have freed its target. */
static int format_value(char *text, size_t room, char type, const void *value, size_t size)
{
	if (type == 'v')
		return scnprintf(text, room, "void");
	if (type == '{')
		return scnprintf(text, room, "{%zu bytes}", size);
	if (strchr("csilq", type))
		return scnprintf(text, room, "%lld",
				 sign_extend64(load_unsigned(value, size), size * 8 - 1));
	if (strchr("BCSILQ", type))
		return scnprintf(text, room, "%llu", load_unsigned(value, size));
	return scnprintf(text, room, "%p", *(void *const *)value);
}

int kobjrt_format_slots(const struct kobjrt_invocation *invocation, unsigned int first,
			unsigned int end, char *text, size_t size)
{
	const struct kobjrt_selector *sel = invocation->sel;
	int length = scnprintf(text, size, "%s", "");

	for (unsigned int slot = first; slot < min(end, nr_slots(sel)); slot++) {
		if (slot > first)
			length += scnprintf(text + length, size - length, ", ");
		length += format_value(text + length, size - length, type_of(sel, slot),
				       invocation->frame + sel->slots[slot].offset,
				       sel->slots[slot].size);
	}
	return length;
}

/**
 * kobjrt_invocation_format() - write a captured send as "selector(1, 2) = 3"
 * @invocation: the message
 * @text: the buffer
 * @size: its size
 *
 * Context: Any context.
 * Return: the length written, as scnprintf().
 */
int kobjrt_invocation_format(const struct kobjrt_invocation *invocation, char *text, size_t size)
{
	int length = scnprintf(text, size, "%s(", invocation->sel->name);

	length += kobjrt_format_slots(invocation, 1, UINT_MAX, text + length, size - length);
	length += scnprintf(text + length, size - length, ") = ");
	return length + kobjrt_format_slots(invocation, 0, 1, text + length, size - length);
}
EXPORT_SYMBOL_GPL(kobjrt_invocation_format);
