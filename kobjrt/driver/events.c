// SPDX-License-Identifier: GPL-2.0
/* IRQs, work and timers, delivered as sends. */
#include "bridge.h"

/* A handler has a pass, since the line must be served until it is quiet and freed. */
static irqreturn_t hard_handler(int irq, void *data)
{
	struct kobjrt_device *device = data;
	irqreturn_t result;

	kobjrt_pass_take(device->irq_pass);
	result = kobjrt_send(device, kobjrt_interrupt);
	kobjrt_pass_drop(device->irq_pass);
	return result;
}

static irqreturn_t thread_handler(int irq, void *data)
{
	struct kobjrt_device *device = data;
	irqreturn_t result;

	kobjrt_pass_take(device->thread_pass);
	result = kobjrt_send(device, kobjrt_interrupt_thread);
	kobjrt_pass_drop(device->thread_pass);
	return result;
}

bool kobjrt_wants_irq(struct kobjrt_device *device)
{
	return kobjrt_responds_to(device, kobjrt_selector(kobjrt_interrupt)) ||
	       kobjrt_responds_to(device, kobjrt_selector(kobjrt_interrupt_thread));
}

int kobjrt_irq_request(struct kobjrt_device *device)
{
	bool hard = kobjrt_responds_to(device, kobjrt_selector(kobjrt_interrupt));
	bool threaded = kobjrt_responds_to(device, kobjrt_selector(kobjrt_interrupt_thread));
	const char *name = kobjrt_name_of(kobjrt_id(device));
	int err;

	if (!hard && !threaded)
		return 0;
	if (device->irq <= 0)
		return dev_err_probe(device->dev, -ENXIO, "%s has an IRQ method but no IRQ\n",
				     name);
	if (kobjrt_step_fails(device, "request_irq"))
		return -EIO;
	device->irq_pass = kobjrt_pass_new(&device->super);
	device->thread_pass = kobjrt_pass_new(&device->super);
	if (!device->irq_pass || !device->thread_pass)
		return -ENOMEM;
	err = request_threaded_irq(device->irq, hard ? hard_handler : NULL,
				   threaded ? thread_handler : NULL,
				   device->irq_flags | (hard ? 0 : IRQF_ONESHOT), name, device);
	device->has_irq = !err;
	return err ? dev_err_probe(device->dev, err, "cannot request IRQ %d\n", device->irq) : 0;
}

void kobjrt_irq_free(struct kobjrt_device *device)
{
	if (device->has_irq)
		free_irq(device->irq, device);
}

static void add_source(struct kobjrt_source *source, struct kobjrt_device *device,
		       struct kobjrt_selector *sel, struct list_head *list)
{
	source->device = device;
	source->sel = sel;
	list_add(&source->of_device, list);
}

static void work_handler(struct work_struct *item)
{
	struct kobjrt_work *work = container_of(item, struct kobjrt_work, work.work);

	kobjrt_perform(work->source.device, work->source.sel);
}

void __kobjrt_work_init(struct kobjrt_device *device, struct kobjrt_work *work,
			struct kobjrt_selector *sel)
{
	INIT_DELAYED_WORK(&work->work, work_handler);
	add_source(&work->source, device, sel, &device->works);
}
EXPORT_SYMBOL_GPL(__kobjrt_work_init);

/**
 * kobjrt_work_queue() - have a work item's selector sent, unless it is pending
 * @work: set up by kobjrt_work_init()
 * @delay: in jiffies
 *
 * It does not run while the system is suspended.
 *
 * Context: Any context but NMI.
 * Return: false if it was pending already, or the device is being unbound.
 */
bool kobjrt_work_queue(struct kobjrt_work *work, unsigned long delay)
{
	struct kobjrt_device *device = work->source.device;

	guard(raw_spinlock_irqsave)(&device->works_lock);
	return !device->stopped && queue_delayed_work(system_freezable_wq, &work->work, delay);
}
EXPORT_SYMBOL_GPL(kobjrt_work_queue);

/**
 * kobjrt_work_cancel() - cancel a work item, and wait if it is running
 * @work: set up by kobjrt_work_init()
 *
 * Context: Process context, outside its own method.
 */
void kobjrt_work_cancel(struct kobjrt_work *work)
{
	cancel_delayed_work_sync(&work->work);
}
EXPORT_SYMBOL_GPL(kobjrt_work_cancel);

static void timer_handler(struct timer_list *item)
{
	struct kobjrt_timer *timer = container_of(item, struct kobjrt_timer, timer);

	kobjrt_perform(timer->source.device, timer->source.sel);
}

void __kobjrt_timer_init(struct kobjrt_device *device, struct kobjrt_timer *timer,
			 struct kobjrt_selector *sel)
{
	timer_setup(&timer->timer, timer_handler, 0);
	add_source(&timer->source, device, sel, &device->timers);
}
EXPORT_SYMBOL_GPL(__kobjrt_timer_init);

/**
 * kobjrt_timer_arm() - have a timer's selector sent once, from softirq
 * @timer: set up by kobjrt_timer_init(); a pending one is moved
 * @delay: in jiffies
 *
 * Context: Any context but NMI. It does nothing once the device is being unbound.
 */
void kobjrt_timer_arm(struct kobjrt_timer *timer, unsigned long delay)
{
	mod_timer(&timer->timer, jiffies + delay);
}
EXPORT_SYMBOL_GPL(kobjrt_timer_arm);

/**
 * kobjrt_timer_cancel() - disarm a timer, and wait if it is running
 * @timer: set up by kobjrt_timer_init()
 *
 * Context: Process context.
 */
void kobjrt_timer_cancel(struct kobjrt_timer *timer)
{
	timer_delete_sync(&timer->timer);
}
EXPORT_SYMBOL_GPL(kobjrt_timer_cancel);

/* For good: the IRQ handler, which outlasts this, cannot start them again. */
void kobjrt_sources_stop(struct kobjrt_device *device)
{
	struct kobjrt_timer *timer;
	struct kobjrt_work *work;

	raw_spin_lock_irq(&device->works_lock);
	device->stopped = true;
	raw_spin_unlock_irq(&device->works_lock);
	list_for_each_entry(timer, &device->timers, source.of_device)
		timer_shutdown_sync(&timer->timer);
	list_for_each_entry(work, &device->works, source.of_device)
		kobjrt_work_cancel(work);
}
