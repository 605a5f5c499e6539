// SPDX-License-Identifier: GPL-2.0
/* The hierarchy: "classes" as text, and "classes.dot" for Graphviz. */
#include "table.h"

/* A class that is gone is shown for as long as it, or one below it, has an instance. */
static bool is_shown(struct kobjrt_realized *top)
{
	struct kobjrt_realized *realized;

	if (!kobjrt_flagged(top, KOBJRT_CLASS_GONE))
		return !kobjrt_flagged(top, KOBJRT_CLASS_UNREADY);
	kobjrt_for_each_in_tree(realized, top)
		if (kobjrt_instance_count(realized->side))
			return true;
	return false;
}

static bool is_last_shown(struct kobjrt_realized *realized)
{
	struct list_head *siblings = &kobjrt_parent(realized)->children;

	list_for_each_entry_continue(realized, siblings, sibling)
		if (is_shown(realized))
			return false;
	return true;
}

static void class_rows(struct kobjrt_table *table, void *unused)
{
	char indent[3 * KOBJRT_MAX_DEPTH];
	struct kobjrt_realized *realized;

	kobjrt_table_row(table, "CLASS\tMODULE\tSIZE\tLIVE\tZONE");
	kobjrt_for_each_in_tree(realized, kobjrt_root) {
		int width = max(3 * (realized->side[0].depth - 1), 0);
		bool is_root = realized == kobjrt_root, is_last;

		if (!is_shown(realized))
			continue;
		is_last = is_root || is_last_shown(realized);
		memcpy(indent + width, is_last ? "   " : "|  ", 3);
		kobjrt_table_row(table, "%.*s%s%s\t%s%s\t%u\t%lu\t%s", width, indent,
				 is_root ? "" : is_last ? "`- " : "|- ", realized->name,
				 realized->unit->name,
				 kobjrt_flagged(realized, KOBJRT_CLASS_GONE) ? "(gone)" : "",
				 realized->instance_size, kobjrt_instance_count(realized->side),
				 realized->zone->def.name);
	}
}

int kobjrt_classes_show(struct seq_file *seq, void *unused)
{
	guard(kobjrt)();
	return kobjrt_table_print(seq, "llrrl", class_rows, NULL);
}

/* A module's name, unlike a class's, need not be an identifier. */
static void put_module(struct seq_file *seq, const struct kobjrt_unit *unit)
{
	seq_puts(seq, "\\n[");
	for (const char *c = unit->name; *c; c++)
		seq_printf(seq, "%s%c", strchr("\"\\", *c) ? "\\" : "", *c);
	seq_putc(seq, ']');
}

static void put_node(struct seq_file *seq, struct kobjrt_realized *realized)
{
	struct kobjrt_realized *parent = kobjrt_parent(realized);
	struct kobjrt_category *category;

	seq_printf(seq, "\t\"%s\" [label=\"%s", realized->name, realized->name);
	put_module(seq, realized->unit);
	seq_printf(seq, "\"%s];\n",
		   kobjrt_flagged(realized, KOBJRT_CLASS_ABSTRACT) ? ", style=dashed" : "");
	if (parent)
		seq_printf(seq, "\t\"%s\" -> \"%s\";\n", parent->name, realized->name);

	list_for_each_entry(category, &realized->categories, of_class) {
		seq_printf(seq, "\t\"%s(%s)\" [shape=note, label=\"%s(%s)", realized->name,
			   category->name, realized->name, category->name);
		put_module(seq, category->unit);
		seq_printf(seq, "\"];\n\t\"%s\" -> \"%s(%s)\" [style=dotted];\n", realized->name,
			   realized->name, category->name);
	}
}

int kobjrt_graph_show(struct seq_file *seq, void *unused)
{
	struct kobjrt_realized *realized;

	guard(kobjrt)();
	seq_puts(seq, "digraph kobjrt {\n\trankdir=LR;\n\tedge [dir=back, arrowtail=empty];\n");
	seq_puts(seq, "\tnode [shape=box, fontname=\"sans-serif\", fontsize=10];\n");
	kobjrt_for_each_in_tree(realized, kobjrt_root) {
		if (!kobjrt_flagged(realized, KOBJRT_CLASS_UNREADY | KOBJRT_CLASS_GONE))
			put_node(seq, realized);
		cond_resched();
	}
	seq_puts(seq, "}\n");
	return 0;
}
