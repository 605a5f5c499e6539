# SPDX-License-Identifier: GPL-2.0
"""Debian packages, unpacked into the cache without root and without installing them."""

import re
import time
from pathlib import Path

from .arch import HOST, Arch
from .host import CACHE, Failure, run, say, staged

# Kernel packages leave the archive within weeks, so an old index soon points at nothing.
INDEX_LIFETIME = 24 * 3600


def available() -> bool:
    return Path("/etc/debian_version").exists()


class Archive:
    """The host's Debian sources, or one other suite, seen through a private apt state."""

    def __init__(self, arch: Arch = HOST, suite: str = "") -> None:
        self.arch = arch
        self.state = CACHE / "apt" / f"{suite or 'host'}-{arch.debian}"
        self.options = [f"-o{option}" for option in (
            f"Dir::State::lists={self.state}/lists", f"Dir::Cache={self.state}",
            "Dir::State::status=/dev/null", "Debug::NoLocking=1", "APT::Sandbox::User=root",
            f"APT::Architecture={arch.debian}", f"APT::Architectures={arch.debian}")]
        (self.state / "lists/partial").mkdir(parents=True, exist_ok=True)
        if suite:
            self.use_suite(suite)
        stamp = self.state / "updated"
        if not stamp.exists() or time.time() - stamp.stat().st_mtime > INDEX_LIFETIME:
            run("apt-get", *self.options, "update")
            stamp.touch()

    def use_suite(self, suite: str) -> None:
        mirror = run("apt-get", *Archive().options, "indextargets", "--format=$(REPO_URI)",
                     "Label: Debian").split()[0]
        sources = self.state / "sources.list"
        sources.write_text("deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] "
                           f"{mirror} {suite} main\n")
        self.options += [f"-oDir::Etc::SourceList={sources}", "-oDir::Etc::SourceParts=/dev/null"]

    def field(self, package: str, name: str) -> str:
        record = run("apt-cache", *self.options, "show", "--no-all-versions", package)
        found = re.search(rf"^{name}: (.*)", record, re.M)
        return found[1] if found else ""

    def search(self, pattern: str) -> list[str]:
        names = run("apt-cache", *self.options, "pkgnames").split()
        return [name for name in names if re.fullmatch(pattern, name)]

    def dependency(self, package: str, pattern: str) -> str:
        found = re.search(rf"(?:^|, )({pattern})(?=[ ,:]|$)", self.field(package, "Depends"))
        if not found:
            raise Failure(f"{package} depends on nothing like {pattern}")
        return found[1]

    def closure(self, *packages: str) -> list[str]:
        """The packages and all that they depend on."""
        plan = run("apt-get", *self.options, "--simulate", "--no-install-recommends",
                   "install", *packages)
        return re.findall(r"^Inst (\S+)", plan, re.M)

    def unpack(self, into: Path, *packages: str) -> None:
        say(f"Fetching {packages[0]}{' and more' if packages[1:] else ''} ({self.arch.debian})")
        run("apt-get", *self.options, "download", *packages, cwd=into)
        for deb in sorted(into.glob("*.deb")):
            run("dpkg", "-x", deb, into)
            deb.unlink()


def kernel_source(series: str) -> Path:
    """Unpack linux-source-SERIES, or the newest one packaged if series is "newest"."""
    if series == "newest":
        archive = Archive(suite="trixie-backports")
        package = max(archive.search(r"linux-source-[\d.]+"),
                      key=lambda name: [int(part) for part in re.findall(r"\d+", name)])
    else:
        archive, package = Archive(), f"linux-source-{series}"
    source = CACHE / "source" / f"linux-{archive.field(package, 'Version').replace('~', '-')}"
    if not source.exists():
        with staged(source) as partial:
            archive.unpack(partial, package)
            tarball = partial / f"usr/src/{package}.tar.xz"
            run("tar", "-xf", tarball, "--strip-components=1", "-C", partial)
            tarball.unlink()
            run("rm", "-r", partial / "usr/src", partial / "usr/share")
    return source
