# SPDX-License-Identifier: GPL-2.0
"""make test SUITE=soak: 1,000 cycles of load and unload leave nothing behind."""

import re

import pytest

pytestmark = pytest.mark.needs("DEBUG_FS")


def state(vm):
    """The registry as text, and the kernel's memory in kB."""
    vm.run("""echo 2 >/proc/sys/vm/drop_caches; sleep 10;
              for cache in /sys/kernel/slab/*/shrink; do echo 1 >$cache; done""")
    registry = vm.run("cd /sys/kernel/debug/kobjrt; cat classes selectors protocols; ls class;"
                      "awk '{ print $1, $3, $5 }' zones")
    memory = re.findall(r"(?m)^(?:Slab|Percpu|VmallocUsed): +(\d+)", vm.run("cat /proc/meminfo"))
    return registry, sum(map(int, memory))


def cycle(vm, count):
    vm.run(f"""for i in $(seq {count}); do load kobjrt_hello && load kobjrt_edu_quirk &&
               echo 5 >$(echo /sys/bus/pci/drivers/kobjrt_edu/0000:*/factorial) &&
               {{ rmmod kobjrt_hello & rmmod kobjrt_edu_quirk kobjrt_edu; wait $!; }} ||
               echo failed; done | (! grep .)""", 600)
    vm.log()


def test_a_thousand_cycles(vm, capsys):
    cycle(vm, 20)
    registry, before = state(vm)
    for _ in range(20):
        cycle(vm, 50)
    registry_after, after = state(vm)
    with capsys.disabled():
        print(f"\nkernel memory: {before} kB before, {after} kB after")
    assert registry_after == registry
    # Slabs' own noise, and less than any one class a cycle. KASAN's quarantine never settles.
    assert after - before < 200 or vm.kernel.has("KASAN")
