"""Runs the benchmarks of cinn-ir and its peers, and judges each goal. See docs/performance.md."""
