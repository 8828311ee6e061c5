"""Started by the grader, either as a fresh process for one notebook or as the warm process."""

import contextlib
import importlib
import json
import os
import sys

from evalcourse.run.child.kernel import Kernel

setup = json.loads(sys.stdin.buffer.readline())
for module in setup["imports"]:
    with contextlib.suppress(Exception):  # the cell that imports it will report the error
        importlib.import_module(module)
kernel = Kernel(setup)

if setup["control"] is None:
    kernel.serve(os.dup(0), os.dup(1), os.getcwd())  # noqa: PTH109
else:
    from evalcourse.run.child.warm import fork_on_request

    fork_on_request(kernel, setup)
