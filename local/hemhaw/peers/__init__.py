"""Checks of our results against other tools, each run with python -m. Timing is in hemhaw.benchmarks."""
