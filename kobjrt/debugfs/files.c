// SPDX-License-Identifier: GPL-2.0
/* The files under <debugfs>/kobjrt. A reader takes the lock, so they are removed without it. */
#include <linux/debugfs.h>
#include "table.h"

static struct dentry *top, *class_directory;

/* A buffer that is large enough from the start spares seq_file rendering it all again. */
static int open_long(struct inode *inode, struct file *file)
{
	/* Only an estimate */
	unsigned int lines = data_race(kobjrt_class_count() + kobjrt_selector_count());

	return single_open_size(file, inode->i_private, NULL, PAGE_SIZE + 128 * lines);
}

static const struct file_operations long_fops = {
	.owner = THIS_MODULE,
	.open = open_long,
	.read = seq_read,
	.llseek = seq_lseek,
	.release = single_release,
};

DEFINE_SHOW_ATTRIBUTE(kobjrt_class);
DEFINE_SHOW_ATTRIBUTE(kobjrt_zones);
DEFINE_SHOW_ATTRIBUTE(kobjrt_protocols);
DEFINE_SEQ_ATTRIBUTE(kobjrt_instances);

void kobjrt_debugfs_init(void)
{
	top = debugfs_create_dir("kobjrt", NULL);
	class_directory = debugfs_create_dir("class", top);
	debugfs_create_file("classes", 0400, top, kobjrt_classes_show, &long_fops);
	debugfs_create_file("classes.dot", 0400, top, kobjrt_graph_show, &long_fops);
	debugfs_create_file("selectors", 0400, top, kobjrt_selectors_show, &long_fops);
	debugfs_create_file("zones", 0400, top, NULL, &kobjrt_zones_fops);
	debugfs_create_file("protocols", 0400, top, NULL, &kobjrt_protocols_fops);
	debugfs_create_file("instances", 0400, top, NULL, &kobjrt_instances_fops);
}

void kobjrt_debugfs_exit(void)
{
	debugfs_remove(top);
}

void kobjrt_debugfs_add(struct kobjrt_realized *realized)
{
	realized->file = debugfs_create_file(realized->name, 0400, class_directory, realized,
					     &kobjrt_class_fops);
}

void kobjrt_debugfs_remove(struct kobjrt_realized *realized)
{
	debugfs_remove(realized->file);
}
