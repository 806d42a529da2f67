import unittest

from shapes import area


class Shapes(unittest.TestCase):
    def test_area(self):
        self.assertEqual(area(3, 4), 12)

    def test_negative_height(self):
        with self.assertRaises(ValueError):
            area(3, -4)
