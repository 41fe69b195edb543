"""Speed and memory against peers in the same run. docs/performance.md has the results."""
