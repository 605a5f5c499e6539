# SPDX-License-Identifier: GPL-2.0
"""Kernels, module builds and virtual machines, shared by every make target."""
