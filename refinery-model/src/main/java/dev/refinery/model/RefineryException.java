package dev.refinery.model;

import org.jspecify.annotations.Nullable;

/** A problem whose message is written for the user: the place, the cause and the way out. */
public final class RefineryException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private enum Kind {
    INVALID,
    FAILED,
    UNAVAILABLE,
    BAD_CUT
  }

  private final Kind kind;

  private RefineryException(Kind kind, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.kind = kind;
  }

  /** The call or the project is wrong. */
  public static RefineryException invalid(String message) {
    return new RefineryException(Kind.INVALID, message, null);
  }

  public static RefineryException invalid(Place place, String message) {
    return invalid(place + ": " + message);
  }

  /** The data, or an outside system, stopped the work. */
  public static RefineryException failed(String message) {
    return new RefineryException(Kind.FAILED, message, null);
  }

  public static RefineryException failed(String message, Throwable cause) {
    return new RefineryException(Kind.FAILED, message, cause);
  }

  /** An outside system is away, so the same work may succeed later. */
  public static RefineryException unavailable(String message, @Nullable Throwable cause) {
    return new RefineryException(Kind.UNAVAILABLE, message, cause);
  }

  /** The records so far give no valid table, though later ones may put that right. */
  public static RefineryException badCut(String message) {
    return new RefineryException(Kind.BAD_CUT, message, null);
  }

  public boolean mayPass() {
    return kind == Kind.UNAVAILABLE;
  }

  public boolean isBadCut() {
    return kind == Kind.BAD_CUT;
  }

  public int exitStatus() {
    return kind == Kind.INVALID ? 2 : 1;
  }
}
