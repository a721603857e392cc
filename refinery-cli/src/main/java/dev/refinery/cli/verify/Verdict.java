package dev.refinery.cli.verify;

/** The outcome of one check, in a line that starts with what was checked. */
public record Verdict(boolean agrees, String text) {}
