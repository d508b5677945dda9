from sys import maxsize

NEVER = maxsize  # first


def earliest(times):
    best = NEVER
    for each in times:
        if each < best:
            best = each
    return best


assert earliest([1_700_000_000_000, 1_600_000_000_000]) == 1_600_000_000_000
