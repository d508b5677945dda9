import os
import signal

import pytest

pytest.register_assert_rewrite("cells", "crash_table", "faults", "host_contract", "machines.checks", "python_projects")

# Or what a command prints would depend on how fast the machine is. The tests of progress set it themselves.
os.environ["XREPRO_HEARTBEAT"] = "0"

# A shell starts its background jobs with Ctrl-C ignored, which the commands under test would inherit and respect.
signal.signal(signal.SIGINT, signal.default_int_handler)
