def median(values):
    ordered = sorted(values)
    half = len(ordered) // 2
    return (ordered[half] + ordered[-half - 1]) / 2


print(f"{median(map(int, input().split())):.1f}")
