package dev.refinery.sql;

/** SQL that is valid, but whose table could differ from the batch answer. */
final class Inexact extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** The reason completes "The table cannot be kept exact: ..." and ends with the alternative. */
  Inexact(String reason) {
    super(reason);
  }
}
