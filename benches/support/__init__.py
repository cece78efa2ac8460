"""What the benchmarks share: scratch repositories, seeded inputs, a mock vendor and the stopwatch."""
