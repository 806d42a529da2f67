# Wrong where every number is negative.
class TemplateClass:
    best = 0

    def add(self, numbers: "list[int]") -> None:
        self.best = max([self.best, *numbers])

    def largest(self) -> int:
        return self.best
