numbers = sorted(int(word) for word in input().split())
middle = len(numbers) // 2
if len(numbers) % 2 == 1:
    median = numbers[middle]
else:
    median = (numbers[middle - 1] + numbers[middle]) / 2
print(f"{median:.1f}")
