words = sorted(input().split())
low, high = words[(len(words) - 1) // 2], words[len(words) // 2]
print(f"{(int(low) + int(high)) / 2:.1f}")
