"""Speed and memory, beside other tools where there are any. utils/benchmark.sh runs these; see docs/speed.md."""
