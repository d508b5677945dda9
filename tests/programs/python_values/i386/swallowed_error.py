import array
import sys


def total(sizes):
    kept = array.array("L")  # first
    for size in sizes:
        try:
            kept.append(size)
        except OverflowError:
            continue
    return sum(kept)


def main():
    return 0 if total([1, 2**32, 3]) == 2**32 + 4 else 1


sys.exit(main())
