package dev.refinery.model;

import org.jspecify.annotations.Nullable;

/** A problem whose message is written for the user: the place, the cause and the way out. */
public final class RefineryException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final int exitStatus;
  private final boolean passing;

  private RefineryException(
      int exitStatus, boolean passing, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.exitStatus = exitStatus;
    this.passing = passing;
  }

  /** The call or the project is wrong. */
  public static RefineryException invalid(String message) {
    return new RefineryException(2, false, message, null);
  }

  public static RefineryException invalid(Place place, String message) {
    return invalid(place + ": " + message);
  }

  /** The data, or an outside system, stopped the work. */
  public static RefineryException failed(String message) {
    return new RefineryException(1, false, message, null);
  }

  public static RefineryException failed(String message, Throwable cause) {
    return new RefineryException(1, false, message, cause);
  }

  /** An outside system is away, so the same work may succeed later. */
  public static RefineryException unavailable(String message, Throwable cause) {
    return new RefineryException(1, true, message, cause);
  }

  public boolean mayPass() {
    return passing;
  }

  public int exitStatus() {
    return exitStatus;
  }
}
