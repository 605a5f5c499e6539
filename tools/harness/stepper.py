# SPDX-License-Identifier: GPL-2.0
"""Single-step one send in a running guest, through QEMU's gdb stub."""

import bisect
import re
from pathlib import Path
from typing import NamedTuple

from .host import run
from .vm import VM


class Step(NamedTuple):
    function: str
    instruction: str

    @property
    def indirect(self) -> bool:
        return "indirect_thunk" in self.function or bool(
            re.search(r"\b(call|jmp)q? +\*|^bl?r\b", self.instruction))


def trace_send(vm: VM, bound: bool) -> list[Step]:
    """What runs from fx_base's call of widget_spin up to the method's first instruction."""
    vm.run(f"load fx_base && echo {bound:d} >/sys/module/kobjrt/parameters/bind")
    listing = vm.run(r"grep -iE ' t .*(\[kobjrt\]|\[fx_base\]|indirect_thunk)' /proc/kallsyms")
    symbols = sorted((int(address, 16), name) for address, _, name, *_ in
                     map(str.split, listing.splitlines()) if not name.startswith(("__pfx", "$")))
    address = {name.split(".")[0]: at for at, name in reversed(symbols)}
    script = Path(vm.directory.name, "steps")
    script.write_text(f"""target remote {vm.gdb_stub}
        hbreak *{address['widget_send_spin']:#x}
        continue
        delete
        while (unsigned long)$pc != {address['widget_widget_spin']:#x}
            x/i $pc
            stepi
        end
        detach""")
    vm.run("touch /tmp/go; while [ -e /tmp/go ]; do echo >/sys/module/fx_base/parameters/spin;"
           "usleep 100000; done & :")
    output = run("timeout", 120, "gdb-multiarch", "-batch", "-nx", "-ex",
                 f"set architecture {'aarch64' if vm.kernel.has('ARM64') else 'i386:x86-64'}",
                 "-x", script)
    vm.run("rm /tmp/go; wait; echo 1 >/sys/module/kobjrt/parameters/bind")
    steps = [Step(symbols[bisect.bisect(symbols, (int(at, 16), "~")) - 1][1],
                  " ".join(text.split()))
             for at, text in re.findall(r"=> (0x\w+):\s+(.*)", output)]
    call = max(i for i, step in enumerate(steps) if step.function.startswith("widget_send_spin"))
    return steps[call:]
