/* SPDX-License-Identifier: GPL-2.0 */
/* One SJA1000 CAN controller in PeliCAN mode, as a child of the board that carries it. */
#ifndef _KOBJRT_SJA1000_H
#define _KOBJRT_SJA1000_H

#include <linux/can/dev.h>
#include <kobjrt/device.h>

/* The board fills in regs and all up to @netdev, before it adds the chip. */
struct sja1000 {
	struct kobjrt_device super;
	unsigned int stride;		/* bytes from one register to the next */
	u32 clock;			/* half the oscillator's frequency */
	u8 output_control;
	u8 clock_divider;
	u8 channel;

	struct net_device *netdev;
	spinlock_t command_lock;	/* a command needs a chip cycle before the next */
};

KOBJRT_DECLARE_CLASS(sja1000);
/* A run of registers, so that a frame takes few sends: the first, the values and their count */
KOBJRT_DECLARE_ATOMIC_SELECTOR(sja1000, void, sja1000_read, unsigned int, u8 *, unsigned int);
KOBJRT_DECLARE_ATOMIC_SELECTOR(sja1000, void, sja1000_write, unsigned int, const u8 *,
			       unsigned int);
/* From the board's IRQ handler: deal with what is pending, and say if anything was. */
KOBJRT_DECLARE_ATOMIC_SELECTOR(sja1000, bool, sja1000_service);

enum sja1000_register {
	SJA_MODE		= 0,
	SJA_COMMAND		= 1,
	SJA_STATUS		= 2,
	SJA_IRQ			= 3,	/* cleared by reading, but for SJA_IRQ_RECEIVE */
	SJA_IRQ_ENABLE		= 4,
	SJA_TIMING0		= 6,
	SJA_TIMING1		= 7,
	SJA_OUTPUT_CONTROL	= 8,
	SJA_LOST_BIT		= 11,
	SJA_ERROR_CODE		= 12,
	SJA_RX_ERRORS		= 14,
	SJA_TX_ERRORS		= 15,
	SJA_FRAME		= 16,	/* information, identifier, data */
	SJA_ACCEPT_CODE		= 16,	/* in reset mode, four each */
	SJA_ACCEPT_MASK		= 20,
	SJA_CLOCK_DIVIDER	= 31,
};

#define SJA_MODE_RESET		BIT(0)
#define SJA_MODE_LISTEN		BIT(1)

#define SJA_COMMAND_SEND	BIT(0)
#define SJA_COMMAND_ABORT	BIT(1)	/* together with SEND: try once */
#define SJA_COMMAND_RELEASE	BIT(2)
#define SJA_COMMAND_OVERRUN	BIT(3)

#define SJA_STATUS_RECEIVED	BIT(0)
#define SJA_STATUS_SENT		BIT(3)
#define SJA_STATUS_BUS_OFF	BIT(7)

#define SJA_IRQ_RECEIVE		BIT(0)
#define SJA_IRQ_TRANSMIT	BIT(1)
#define SJA_IRQ_WARNING		BIT(2)
#define SJA_IRQ_OVERRUN		BIT(3)
#define SJA_IRQ_PASSIVE		BIT(5)
#define SJA_IRQ_ARBITRATION	BIT(6)
#define SJA_IRQ_BUS_ERROR	BIT(7)

#define SJA_ERROR_KIND		GENMASK(7, 6)	/* bit, form, stuff, other */
#define SJA_ERROR_RECEIVING	BIT(5)
#define SJA_ERROR_SEGMENT	GENMASK(4, 0)

#define SJA_FRAME_EXTENDED	BIT(7)
#define SJA_FRAME_REMOTE	BIT(6)
#define SJA_FRAME_LENGTH	GENMASK(3, 0)

#define SJA_CLOCK_PELICAN	BIT(7)
#define SJA_CLOCK_BYPASS	BIT(6)	/* for an external transceiver */
#define SJA_CLOCK_UNDIVIDED	7

#endif
