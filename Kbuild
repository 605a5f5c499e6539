# SPDX-License-Identifier: GPL-2.0
subdir-ccflags-y += -I$(src)/kobjrt/include

obj-m += kobjrt/ samples/
ifdef CONFIG_KUNIT
obj-m += kunit/
endif

# Race windows and broken modes, for "make torture" alone
ifdef KOBJRT_TORTURE
subdir-ccflags-y += -DKOBJRT_TORTURE=1
subdir-asflags-y += -DKOBJRT_TORTURE=1
endif

# Folders that the tools add: test modules, benchmarks, the manual's examples
obj-m += $(KOBJRT_EXTRA)
