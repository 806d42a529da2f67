"""The samples have a file of their own, so that `grader handout` can give it to students."""

import unittest

from shapes import area


class Samples(unittest.TestCase):
    def test_example(self):
        self.assertEqual(area(2, 3), 6)
