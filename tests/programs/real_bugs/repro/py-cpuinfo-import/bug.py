"""Imports py-cpuinfo, as a benchmark's plugin does when it loads."""

import cpuinfo

assert callable(cpuinfo.get_cpu_info)
