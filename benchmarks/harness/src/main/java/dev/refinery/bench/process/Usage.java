package dev.refinery.bench.process;

/** What a process tree took from start to exit. CPU is user plus system time. */
public record Usage(double cpuSeconds, double wallSeconds) {}
