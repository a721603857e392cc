package dev.refinery.model;

import static java.util.stream.Collectors.joining;

import java.sql.SQLException;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A problem whose message is written for the user: the place, the cause and the way out. */
public final class RefineryException extends RuntimeException {
  private static final long serialVersionUID = 1L;
  private static final int SHOWN_MAX = 50;

  private enum Kind {
    INVALID,
    FAILED,
    UNAVAILABLE
  }

  private final Kind kind;
  private final List<Problem> problems;
  private @Nullable String gist;

  private RefineryException(Kind kind, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.kind = kind;
    problems = List.of();
  }

  private RefineryException(List<Problem> problems) {
    super(list(problems, Problem::toString));
    kind = Kind.INVALID;
    this.problems = List.copyOf(problems);
  }

  /** The call or the project is wrong. */
  public static RefineryException invalid(String message) {
    return new RefineryException(Kind.INVALID, message, null);
  }

  public static RefineryException invalid(Place place, String message) {
    return invalid(List.of(new Problem(place, message)));
  }

  public static RefineryException invalid(List<Problem> problems) {
    return new RefineryException(problems);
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

  /** For a message that can hold values of rows: gives what may be said without them. */
  public RefineryException quotingRows(String withoutRows) {
    gist = withoutRows;
    return this;
  }

  /**
   * A failure for readers who may not read the tables. Of another program's, only the kind is sure
   * to hold no value of a row.
   */
  public static String withoutRows(Throwable failure) {
    if (failure instanceof RefineryException known && known.gist != null) {
      return known.gist;
    } else if (failure instanceof RefineryException known) {
      return String.valueOf(known.getMessage());
    }
    String state =
        failure instanceof SQLException sql && sql.getSQLState() != null
            ? ", SQLSTATE " + sql.getSQLState()
            : "";
    return failure.getClass().getSimpleName() + state + ".";
  }

  /** Empty unless it is about places in the project's files. */
  public List<Problem> problems() {
    return problems;
  }

  /** What to print: an error for each problem, as {@code show} spells it. */
  public String report(Function<Problem, String> show) {
    return problems.isEmpty()
        ? "error: " + getMessage()
        : list(problems, problem -> "error: " + show.apply(problem));
  }

  private static String list(List<Problem> problems, Function<Problem, String> text) {
    int hidden = problems.size() - SHOWN_MAX;
    return problems.stream().limit(SHOWN_MAX).map(text).collect(joining("\n"))
        + (hidden > 0 ? "\nand " + hidden + " more" : "");
  }

  public boolean mayPass() {
    return kind == Kind.UNAVAILABLE;
  }

  public int exitStatus() {
    return kind == Kind.INVALID ? 2 : 1;
  }
}
