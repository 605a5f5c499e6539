// SPDX-License-Identifier: GPL-2.0
/*
 * Character devices. One major serves them all and its file_operations are the
 * runtime's, so no cdev has to outlive an unplug, and an open that sleeps holds
 * up no other.
 */
#include <linux/xarray.h>
#include "bridge.h"

#define MAX_CHARDEVS 256

/* Freed with its device's object */
struct kobjrt_chardev {
	struct kobjrt_device *device;
	struct device *node;
	const char *name;
	unsigned int number;
	u32 minor;
	struct mutex files_lock;	/* for files and close_pass */
	struct list_head files;		/* those that are owed a close */
	struct kobjrt_pass *close_pass;
};

static DEFINE_MUTEX(minors_lock);
static DEFINE_XARRAY_ALLOC(minors);
static struct class node_class = { .name = "kobjrt" };
static int major;

KOBJRT_DEFINE_SELECTOR(kobjrt_open, KOBJRT_DEFAULTS_TO(0));
KOBJRT_EXPORT_SELECTOR(kobjrt_open);
KOBJRT_DEFINE_SELECTOR(kobjrt_close, KOBJRT_OPTIONAL);
KOBJRT_EXPORT_SELECTOR(kobjrt_close);
KOBJRT_DEFINE_SELECTOR(kobjrt_read, KOBJRT_FAILS_WITH(-ENODEV), KOBJRT_DEFAULTS_TO(-EINVAL));
KOBJRT_EXPORT_SELECTOR(kobjrt_read);
KOBJRT_DEFINE_SELECTOR(kobjrt_write, KOBJRT_FAILS_WITH(-ENODEV), KOBJRT_DEFAULTS_TO(-EINVAL));
KOBJRT_EXPORT_SELECTOR(kobjrt_write);
KOBJRT_DEFINE_SELECTOR(kobjrt_ioctl, KOBJRT_FAILS_WITH(-ENODEV), KOBJRT_DEFAULTS_TO(-ENOTTY));
KOBJRT_EXPORT_SELECTOR(kobjrt_ioctl);
KOBJRT_DEFINE_SELECTOR(kobjrt_poll, KOBJRT_FAILS_WITH(EPOLLHUP | EPOLLERR),
		       KOBJRT_DEFAULTS_TO(DEFAULT_POLLMASK));
KOBJRT_EXPORT_SELECTOR(kobjrt_poll);
KOBJRT_DEFINE_PROTOCOL(kobjrt_chardev, KOBJRT_ALLOWS(kobjrt_open, kobjrt_close, kobjrt_read,
						     kobjrt_write, kobjrt_ioctl, kobjrt_poll));
KOBJRT_EXPORT_PROTOCOL(kobjrt_chardev);

/* Returns whether to try again, having waited for @event; if not, *@result is final. */
static bool waited(struct kobjrt_file *open, __poll_t event, ssize_t *result)
{
	DEFINE_WAIT_FUNC(waiter, woken_wake_function);

	if (*result != -EAGAIN || (open->file->f_flags & O_NONBLOCK) ||
	    (!kobjrt_responds_to(open->device, kobjrt_selector(kobjrt_poll)) &&
	     kobjrt_admits(kobjrt_id(open->device))))
		return false;
	cond_resched();

	/* Not wait_event(), whose condition must not sleep as kobjrt_poll may. */
	add_wait_queue(&open->device->wait, &waiter);
	while (!signal_pending(current) &&
	       !(kobjrt_send(open->device, kobjrt_poll, open) & (event | EPOLLHUP | EPOLLERR)))
		wait_woken(&waiter, TASK_INTERRUPTIBLE, MAX_SCHEDULE_TIMEOUT);
	remove_wait_queue(&open->device->wait, &waiter);
	*result = -ERESTARTSYS;
	return !signal_pending(current);
}

/**
 * kobjrt_file_read() - send kobjrt_read, and block for it
 * @file: a file that the bridge opened
 * @buffer: where to
 * @size: how much
 * @position: not used
 *
 * Context: The VFS's.
 */
ssize_t kobjrt_file_read(struct file *file, char __user *buffer, size_t size, loff_t *position)
{
	struct kobjrt_file *open = file->private_data;
	ssize_t result;

	do {
		result = kobjrt_send(open->device, kobjrt_read, open, buffer, size);
	} while (waited(open, EPOLLIN, &result));
	return result;
}
EXPORT_SYMBOL_GPL(kobjrt_file_read);

/**
 * kobjrt_file_write() - send kobjrt_write, and block for it
 * @file: a file that the bridge opened
 * @buffer: where from
 * @size: how much
 * @position: not used
 *
 * Context: The VFS's.
 */
ssize_t kobjrt_file_write(struct file *file, const char __user *buffer, size_t size,
			  loff_t *position)
{
	struct kobjrt_file *open = file->private_data;
	ssize_t result;

	do {
		result = kobjrt_send(open->device, kobjrt_write, open, buffer, size);
	} while (waited(open, EPOLLOUT, &result));
	return result;
}
EXPORT_SYMBOL_GPL(kobjrt_file_write);

/**
 * kobjrt_file_ioctl() - send kobjrt_ioctl
 * @file: a file that the bridge opened
 * @command: passed on
 * @argument: passed on
 *
 * Context: The VFS's.
 */
long kobjrt_file_ioctl(struct file *file, unsigned int command, unsigned long argument)
{
	struct kobjrt_file *open = file->private_data;

	return kobjrt_send(open->device, kobjrt_ioctl, open, command, argument);
}
EXPORT_SYMBOL_GPL(kobjrt_file_ioctl);

/**
 * kobjrt_file_poll() - poll the device's wait queue, and send kobjrt_poll
 * @file: a file that the bridge opened
 * @table: the poller's
 *
 * Context: The VFS's.
 */
__poll_t kobjrt_file_poll(struct file *file, poll_table *table)
{
	struct kobjrt_file *open = file->private_data;

	poll_wait(file, &open->device->wait, table);
	return kobjrt_send(open->device, kobjrt_poll, open);
}
EXPORT_SYMBOL_GPL(kobjrt_file_poll);

/* Under files_lock */
static void close_once(struct kobjrt_file *open)
{
	struct kobjrt_chardev *chardev = open->device->chardev;

	if (list_empty(&open->of_chardev))
		return;
	list_del_init(&open->of_chardev);
	kobjrt_pass_take(chardev->close_pass);
	kobjrt_send(open->device, kobjrt_close, open);
	kobjrt_pass_drop(chardev->close_pass);
}

/* The object goes first: once its module is unpinned, it would count as leaked. */
static void free_file(struct kobjrt_file *open)
{
	kobjrt_release_sync(open->device);
	for (int i = 0; i < ARRAY_SIZE(open->pinned); i++)
		__kobjrt_class_put(open->pinned[i], NULL);
	kfree(open);
}

/**
 * kobjrt_file_release() - send kobjrt_close if it is owed, and let go of the device
 * @inode: not used
 * @file: a file that the bridge opened
 *
 * Context: The VFS's.
 */
int kobjrt_file_release(struct inode *inode, struct file *file)
{
	struct kobjrt_file *open = file->private_data;

	mutex_lock(&open->device->chardev->files_lock);
	close_once(open);
	mutex_unlock(&open->device->chardev->files_lock);
	free_file(open);
	return 0;
}
EXPORT_SYMBOL_GPL(kobjrt_file_release);

static struct kobjrt_class *pin_class_of(struct kobjrt_device *device)
{
	struct kobjrt_realized *leaf = kobjrt_realized_of(kobjrt_id(device));

	guard(kobjrt)();
	return kobjrt_class_pin(leaf, NULL) ? NULL : leaf->side;
}

/* A child holds its head, so a file of the child's pins the modules of both. */
static int find_device(struct kobjrt_file *open, unsigned int minor)
{
	struct kobjrt_chardev *chardev;

	guard(mutex)(&minors_lock);
	chardev = xa_load(&minors, minor);
	if (!chardev)
		return -ENODEV;
	open->pinned[0] = pin_class_of(chardev->device);
	open->pinned[1] = pin_class_of(kobjrt_head_of(chardev->device));
	if (!open->pinned[0] || !open->pinned[1])
		return -ENODEV;
	open->device = kobjrt_retain(chardev->device);
	return 0;
}

/* Counted as one method, so that an unplug finds the file either listed or refused. */
static int send_open(struct kobjrt_file *open)
{
	struct kobjrt_calls __percpu *calls = __kobjrt_enter_object(kobjrt_id(open->device));
	struct kobjrt_chardev *chardev = open->device->chardev;
	int err = kobjrt_send(open->device, kobjrt_open, open);

	if (!err) {
		mutex_lock(&chardev->files_lock);
		list_add(&open->of_chardev, &chardev->files);
		mutex_unlock(&chardev->files_lock);
	}
	__kobjrt_leave_object(calls);
	return err;
}

static int file_open(struct inode *inode, struct file *file)
{
	struct kobjrt_file *open = kzalloc(sizeof(*open), GFP_KERNEL);
	int err;

	if (!open)
		return -ENOMEM;
	open->file = file;
	file->private_data = open;
	stream_open(inode, file);
	err = find_device(open, iminor(inode)) ?: send_open(open);
	if (err)
		free_file(open);
	return err;
}

static const struct file_operations chardev_fops = { KOBJRT_FILE_OPERATIONS, .open = file_open };

/* The name is that of the class nearest the root that adopts the protocol. */
static const char *node_name(struct kobjrt_device *device)
{
	struct kobjrt_class *cls = kobjrt_class_of(device);

	while (kobjrt_conforms_to(cls->superclass, kobjrt_protocol(kobjrt_chardev)))
		cls = cls->superclass;
	return kobjrt_class_name(cls);
}

static int take_numbers(struct kobjrt_chardev *chardev)
{
	DECLARE_BITMAP(taken, MAX_CHARDEVS) = {};
	struct kobjrt_chardev *other;
	unsigned long minor;

	guard(mutex)(&minors_lock);
	xa_for_each(&minors, minor, other)
		if (other->name == chardev->name)
			__set_bit(other->number, taken);
	chardev->number = find_first_zero_bit(taken, MAX_CHARDEVS);
	return xa_alloc(&minors, &chardev->minor, chardev, XA_LIMIT(0, MAX_CHARDEVS - 1),
			GFP_KERNEL);
}

static void drop_numbers(struct kobjrt_chardev *chardev)
{
	guard(mutex)(&minors_lock);
	xa_erase(&minors, chardev->minor);
}

int kobjrt_chardev_add(struct kobjrt_device *device)
{
	struct kobjrt_chardev *chardev;
	struct device *node;
	int err;

	if (!kobjrt_conforms_to(device, kobjrt_protocol(kobjrt_chardev)))
		return 0;
	if (kobjrt_step_fails(device, "chardev"))
		return -EIO;
	chardev = kzalloc(sizeof(*chardev), GFP_KERNEL);
	if (!chardev)
		return -ENOMEM;
	chardev->device = device;
	chardev->name = node_name(device);
	mutex_init(&chardev->files_lock);
	INIT_LIST_HEAD(&chardev->files);
	device->chardev = chardev;
	chardev->close_pass = kobjrt_pass_new(&device->super);
	if (!chardev->close_pass)
		return -ENOMEM;

	err = take_numbers(chardev);
	if (err)
		return dev_err_probe(device->dev, err, "no minor for /dev/%s: the limit is %d\n",
				     chardev->name, MAX_CHARDEVS);
	node = device_create(&node_class, device->dev, MKDEV(major, chardev->minor), NULL, "%s%u",
			     chardev->name, chardev->number);
	if (IS_ERR(node)) {
		drop_numbers(chardev);
		return PTR_ERR(node);
	}
	chardev->node = node;
	return 0;
}

void kobjrt_chardev_hide(struct kobjrt_device *device)
{
	if (!device->chardev || !device->chardev->node)
		return;
	device_unregister(device->chardev->node);
	drop_numbers(device->chardev);
}

void kobjrt_chardev_close_all(struct kobjrt_device *device)
{
	struct kobjrt_chardev *chardev = device->chardev;

	if (!chardev)
		return;
	guard(mutex)(&chardev->files_lock);
	while (!list_empty(&chardev->files))
		close_once(list_first_entry(&chardev->files, struct kobjrt_file, of_chardev));
}

int kobjrt_chardevs_init(void)
{
	int err = class_register(&node_class);

	if (err)
		return err;
	major = __register_chrdev(0, 0, MAX_CHARDEVS, "kobjrt", &chardev_fops);
	if (major < 0)
		class_unregister(&node_class);
	return min(major, 0);
}

void kobjrt_chardevs_exit(void)
{
	__unregister_chrdev(major, 0, MAX_CHARDEVS, "kobjrt");
	class_unregister(&node_class);
	xa_destroy(&minors);
}
