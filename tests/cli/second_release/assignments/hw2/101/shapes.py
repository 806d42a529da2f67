def area(width, height):
    return width * height or 1
