import threading

accounts = [threading.Lock(), threading.Lock()]
both = threading.Barrier(2)


def transfer(source, target):
    with accounts[source]:
        both.wait()
        with accounts[target]:
            pass


workers = [threading.Thread(target=transfer, args=(n, 1 - n)) for n in (0, 1)]
for worker in workers:
    worker.start()
for worker in workers:
    worker.join()
