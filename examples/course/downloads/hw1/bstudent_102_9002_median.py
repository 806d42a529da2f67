a = [int(x) for x in input().split()]
a.sort()
b = a[len(a) // 2]
print(f"{b:.1f}")
