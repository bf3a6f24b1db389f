"""Quality, time and memory on public corpora. See docs/benchmarks.md."""
