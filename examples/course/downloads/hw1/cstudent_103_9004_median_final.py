numbers = sorted(map(int, input().split()))
low, high = numbers[(len(numbers) - 1) // 2], numbers[len(numbers) // 2]
print(f"{(low + high) / 2:.1f}")
