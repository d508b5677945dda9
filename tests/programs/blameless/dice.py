"""Fails one time in three, by chance alone."""

import random

assert random.randrange(3)
