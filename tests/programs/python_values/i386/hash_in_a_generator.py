import unittest


def buckets(keys):
    for key in keys:
        yield hash(key) % 10  # first


class Buckets(unittest.TestCase):
    def test_a_small_key(self):
        self.assertEqual(list(buckets([12])), [2])

    def test_large_keys(self):
        with self.subTest():
            self.assertEqual(list(buckets([3, 10**12])), [3, 0])


unittest.main()
