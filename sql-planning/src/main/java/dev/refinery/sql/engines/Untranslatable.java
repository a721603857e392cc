package dev.refinery.sql.engines;

/** An expression for which another engine could give another value than Refinery. */
final class Untranslatable extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** The construct completes "The column uses ...". */
  Untranslatable(String construct) {
    super(construct);
  }

  String construct() {
    return String.valueOf(getMessage());
  }
}
