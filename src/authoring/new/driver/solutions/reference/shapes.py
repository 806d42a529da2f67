class Box:
    def __init__(self, width: int, height: int) -> None:
        self.width, self.height = width, height

    def __lt__(self, other: "Box") -> bool:
        return self.width * self.height < other.width * other.height

    def __str__(self) -> str:
        return f"{self.width}x{self.height}"
