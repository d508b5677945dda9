"""A service checks that it has a thread and then joins it, while the ending thread clears that attribute."""

import sys
import threading
import time


class Service:
    def start(self):
        self.started = self.stopping = False
        self.interrupt = threading.Event()
        self.thread = threading.Thread(target=self.run, daemon=True)
        self.thread.start()

    def run(self):
        self.started = True
        while not self.stopping:
            self.interrupt.wait(0.001)
        self.thread = None  # does not wait

    def stop(self):
        thread = self.thread
        self.stopping = True
        self.interrupt.set()
        if sys.argv[1:]:
            thread.join()
        elif self.thread and threading.current_thread() != self.thread:
            self.thread.join()  # late


service = Service()
service.start()
while not service.started:
    time.sleep(0.01)
service.stop()
