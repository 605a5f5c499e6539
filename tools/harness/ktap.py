# SPDX-License-Identifier: GPL-2.0
"""KUnit's results, by way of the kernel's own parser."""

import importlib
import io
import sys

from . import kernels


def parse(log: str) -> dict[str, tuple[str, str]]:
    """Each case's status and log, by "suite.case"."""
    sys.path.insert(0, str(kernels.source() / "tools/testing/kunit"))
    parser = importlib.import_module("kunit_parser")
    printer = importlib.import_module("kunit_printer")
    results = {}
    # One document for each module that was loaded
    for document in ("\n" + log).split("\nKTAP version 1\n")[1:]:
        printer.stdout._output = io.StringIO()
        top = parser.parse_run_tests(["KTAP version 1", *document.splitlines()])
        for suite in top.subtests:
            for case in suite.subtests:
                lines = case.log + [line for variant in case.subtests for line in variant.log]
                results[f"{suite.name}.{case.name}"] = (case.status.name, "\n".join(lines))
    return results
