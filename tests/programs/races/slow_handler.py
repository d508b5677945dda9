"""A child gets one second to install its handler for SIGTERM."""

import subprocess
import sys

CHILD = """
import signal, sys, time
signal.signal(signal.SIGTERM, lambda *_: sys.exit(7))  # late
print(flush=True)
while True:
    time.sleep(0.1)
"""

with subprocess.Popen([sys.executable, "-c", CHILD], stdout=subprocess.PIPE) as child:
    if sys.argv[1:]:
        child.stdout.readline()
    try:
        child.wait(timeout=1)
    except subprocess.TimeoutExpired:
        child.terminate()  # does not wait
assert child.returncode == 7
