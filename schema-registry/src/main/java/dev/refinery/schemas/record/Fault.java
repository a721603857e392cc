package dev.refinery.schemas.record;

import java.util.Locale;

/** Ends the reading of a record that has to be rejected. Bad input needs no stack trace. */
public final class Fault extends Exception {
  private static final long serialVersionUID = 1L;
  private static final int EXCERPT_CODE_POINTS = 60;

  public enum Rule {
    MALFORMED,
    DUPLICATE_FIELD,
    MISFIT,
    NULL_KEY,
    REQUIRED,
    TOO_LARGE,
    TOMBSTONE,
    UNKNOWN_SCHEMA
  }

  private final Rule rule;
  private final String explanation;

  public Fault(Rule rule, String explanation) {
    super(explanation, null, false, false);
    this.rule = rule;
    this.explanation = explanation;
  }

  public Decoded.Rejected rejected() {
    return new Decoded.Rejected(rule.name().toLowerCase(Locale.ROOT), explanation);
  }

  public Content.Rejected asContent() {
    Decoded.Rejected rejected = rejected();
    return new Content.Rejected(rejected.rule(), rejected.message());
  }

  public static String excerpt(String text) {
    return text.codePointCount(0, text.length()) <= EXCERPT_CODE_POINTS
        ? text
        : text.substring(0, text.offsetByCodePoints(0, EXCERPT_CODE_POINTS)) + "...";
  }
}
