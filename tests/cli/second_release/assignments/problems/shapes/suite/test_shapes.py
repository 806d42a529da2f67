from shapes import area


def test_example():
    assert area(2, 3) == 6


def test_empty():
    assert area(0, 3) == 0
