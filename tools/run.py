# SPDX-License-Identifier: GPL-2.0
"""make run, shell, graph and debug: a VM with the runtime and the samples loaded."""

import shlex
import signal
import subprocess
import sys
from pathlib import Path

from .harness import cli, guest, modules
from .harness.host import BUILD, TOP, run, say
from .harness.vm import EDU, VM

DEBUGFS = "/sys/kernel/debug/kobjrt"
SAMPLES = ("kobjrt", "kobjrt_hello", "kobjrt_edu")
DAY = 24 * 3600


class Session:
    """A booted guest. A user's DRIVER takes the samples' place."""

    def __init__(self, lifetime: int, for_gdb: bool = False) -> None:
        kernel = cli.chosen_kernel("stock")
        tree = modules.build(kernel, variant="gdb" if for_gdb else "",
                             arguments=["KCFLAGS=-g"] if for_gdb else [])
        self.files = modules.built(tree)
        self.names = list(SAMPLES)
        self.folder = cli.driver_folder()
        if self.folder:
            own = modules.built(modules.build_driver(kernel, tree, self.folder))
            self.files += own
            self.names = ["kobjrt", *(path.stem for path in own)]
        say(f"Booting {kernel.image}")
        self.vm = VM(kernel, guest.initramfs(kernel, tree / "run.cpio", self.files),
                     [EDU, *cli.extra_devices()], lifetime=lifetime)
        self.vm.raw_log()

    def show(self, command: str) -> str:
        print(f"\n# {command}", flush=True)
        output = self.vm.run(command)
        for text in (output, self.vm.log()):
            if text:
                print(text, flush=True)
        return output

    def load(self) -> None:
        self.show(" && ".join(f"load {name}" for name in self.names))


def demonstrate() -> None:
    session = Session(lifetime=600)
    with session.vm:
        session.load()
        if not session.folder:
            session.show("cd /sys/bus/pci/drivers/kobjrt_edu/0000:*")
            print(f"10! = {session.show('echo 10 >factorial && cat factorial')}")
            session.show("echo by DMA and back >/dev/edu0 && head -n 1 /dev/edu0")
        session.show(f"cat {DEBUGFS}/classes")
        session.show(f"cat {DEBUGFS}/zones")
        session.show(f"rmmod {' '.join(reversed(session.names))}")


def shell() -> None:
    session = Session(lifetime=DAY)
    with session.vm:
        session.load()
        print(f"\nThe modules are in /modules, and debugfs in {DEBUGFS}. Leave with exit.")
        session.vm.interact()


def graph() -> None:
    session = Session(lifetime=600)
    with session.vm:
        if not session.folder:
            session.names = [path.stem for path in session.files]
        session.load()
        (BUILD / "classes.dot").write_text(session.vm.run(f"cat {DEBUGFS}/classes.dot") + "\n")
    run("dot", "-Tsvg", "-o", BUILD / "classes.svg", BUILD / "classes.dot")
    print("\nWrote build/classes.dot and build/classes.svg")


def symbol_commands(vm: VM, files: list[Path]) -> list[str]:
    """gdb commands that load the symbols of those of files that are loaded in vm."""
    commands = []
    for path in files:
        status, listing = vm.attempt(f"(cd /sys/module/{path.stem}/sections && grep . .[a-z]*)")
        if not status:
            sections = [line.split(":") for line in listing.splitlines()]
            commands.append(f'add-symbol-file "{path}" '
                            + " ".join(f"-s {name} {address}" for name, address in sections
                                       if name.startswith((".text", ".data", ".bss", ".rodata",
                                                           ".static_call.text"))))
    return commands


def debug() -> int:
    session = Session(lifetime=DAY, for_gdb=True)
    with session.vm as vm:
        session.load()
        commands = ["set confirm off", *symbol_commands(vm, session.files),
                    f"source {TOP}/tools/kobjrt_gdb.py", f"python Guest({vm.input}, {vm.output})",
                    f"target remote {vm.gdb_stub}"]
        script = Path(vm.directory.name, "commands")
        script.write_text("\n".join(commands) + "\n")
        print('\n"kobjrt EXPRESSION" prints an object; "guest COMMAND" continues, and runs a '
              "shell command in the VM.", flush=True)
        # Ctrl-C is gdb's.
        signal.signal(signal.SIGINT, lambda *_: None)
        return subprocess.call(["gdb-multiarch", "-q", "-x", script,
                                *shlex.split(cli.variable("GDB"))], pass_fds=(vm.input, vm.output))


if __name__ == "__main__":
    cli.main({"run": demonstrate, "shell": shell, "graph": graph, "debug": debug}[sys.argv[1]])
