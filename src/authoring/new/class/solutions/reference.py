class TemplateClass:
    def __init__(self) -> None:
        self.best: list[int] = []

    def add(self, numbers: "list[int]") -> None:
        self.best = sorted(self.best + numbers)[-1:]

    def largest(self) -> int:
        return self.best[0]
