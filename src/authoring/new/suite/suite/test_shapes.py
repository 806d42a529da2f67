import unittest

from shapes import area


class Shapes(unittest.TestCase):
    def test_area_of_a_square(self):
        self.assertEqual(area(7, 7), 49)

    def test_area_of_a_line(self):
        self.assertEqual(area(0, 5), 0)

    def test_negative_size(self):
        with self.assertRaises(ValueError):
            area(-1, 4)
