# Temporal's dynamic configuration.

# Without it, the server ignores fairness keys, and one tenant's import delays another's.
matching.enableFairness:
  - value: true

# Priority, fairness and the rate limit for Claude each hold only within a partition.
matching.numTaskqueueReadPartitions:
  - value: 1
matching.numTaskqueueWritePartitions:
  - value: 1

frontend.enableServerVersionCheck:
  - value: false
