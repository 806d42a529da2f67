name: Package
type: scoring
limits:
  time_limit: 1
