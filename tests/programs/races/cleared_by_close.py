"""A test reads the thread of a retry loop, which soon closes itself and clears that attribute."""

import sys
import tempfile
import threading
from pathlib import Path


class Retryer:
    def add(self, task):
        self.thread = threading.Thread(target=self.retry, args=[task], daemon=True)
        self.thread.start()

    def retry(self, task):
        for _ in range(3):
            task.read_bytes()
        if sys.argv[1:]:
            seen.wait()
        self.thread = None  # does not wait


seen = threading.Event()
with tempfile.NamedTemporaryFile() as file:
    retryer = Retryer()
    retryer.add(Path(file.name))
    thread = retryer.thread  # late
    seen.set()
    thread.join()
