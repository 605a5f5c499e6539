# SPDX-License-Identifier: GPL-2.0
"""What the Makefile runs."""
