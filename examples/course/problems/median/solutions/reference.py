import statistics

numbers = [int(word) for word in input().split()]
print(f"{statistics.median(numbers):.1f}")
