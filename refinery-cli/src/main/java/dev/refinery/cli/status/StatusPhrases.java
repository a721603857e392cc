package dev.refinery.cli.status;

import static java.util.stream.Collectors.joining;

import dev.refinery.model.Counts;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The phrases that the terminal and the page share. */
public final class StatusPhrases {
  private StatusPhrases() {}

  /** A dash for a number that is not known. */
  public static String number(@Nullable Long number) {
    return number == null ? "-" : Counts.number(number);
  }

  /** A count from an audit table, which is a lower bound where that was too long to read. */
  public static String count(long count, Status.Table table) {
    return number(count) + (table.countsExact() ? "" : "+");
  }

  /** Rounded down to a unit that leaves at least two of it. */
  static String span(Duration time) {
    if (time.toDays() >= 2) {
      return time.toDays() + "d";
    } else if (time.toHours() >= 2) {
      return time.toHours() + "h";
    }
    return time.toMinutes() >= 2 ? time.toMinutes() + "m" : Math.max(0, time.toSeconds()) + "s";
  }

  public static String ago(@Nullable Instant time, Status status) {
    return time == null ? "-" : span(Duration.between(time, status.at())) + " ago";
  }

  /** Such as {@code profile prod, deployed, commit 7, 3s ago}. */
  public static String position(Status status) {
    Optional<Status.Job> phaseOne = status.jobs().stream().findFirst();
    return Stream.of(
            Optional.ofNullable(status.profile()).map(profile -> "profile " + profile),
            phaseOne.filter(Status.Job::deployed).map(job -> "deployed"),
            phaseOne.map(
                job ->
                    job.commit() == null
                        ? "no commit yet"
                        : "commit " + job.commit() + ", " + ago(job.committedAt(), status)))
        .flatMap(Optional::stream)
        .collect(joining(", "));
  }

  /**
   * What a source or a consumer has yet to take in. Phase 1's other tables move with its sources.
   */
  public static String lag(Status.Table table, Status status) {
    Status.Input input = table.source();
    if (table.state() == Status.Table.State.PAUSED) {
      return table.state().word();
    } else if (input == null) {
      return lag(status.jobOf(table), status);
    }
    Long records = input.lagRecords();
    long files = Objects.requireNonNullElse(input.lagFiles(), 0L);
    if (records == null) {
      return "unknown";
    } else if (files == 0) {
      return records == 0 ? "none" : lagRecords(input);
    }
    return (records == 0 ? "" : lagRecords(input) + ", ") + Counts.of(files, "file");
  }

  /** Empty for phase 1, and for a consumer without a commit. */
  public static String lag(Status.Job job, Status status) {
    Long behind = job.commitsBehind();
    Instant restsUntil = job.restsUntil();
    if (behind == null || behind == 0) {
      return behind == null ? "" : "none";
    }
    return Counts.of(behind, "commit")
        + (restsUntil == null ? "" : ", rests " + span(Duration.between(status.at(), restsUntil)));
  }

  static String lagRecords(Status.Input input) {
    return (input.lagExact() ? "" : "about ")
        + Counts.of(Objects.requireNonNullElse(input.lagRecords(), 0L), "record");
  }

  /** The count of rows, or why there is none. */
  public static String rows(Status.Table table) {
    return (table.state() == Status.Table.State.WAITING && table.rows() == null)
            || table.state() == Status.Table.State.VIEW
        ? table.state().word()
        : number(table.rows());
  }

  /** Such as {@code priced: 2 rejected}. */
  public static String describe(Status.Reject reject, Status.Table table) {
    return "%s: %s %s"
        .formatted(
            reject.rule(),
            count(reject.count(), table),
            reject.leavesOut() ? "rejected" : "with a warning");
  }

  /** Where the newest case came from, and what was wrong with it. */
  public static String sample(Status.Reject reject) {
    return (reject.position() == null ? "" : reject.position() + ": ") + reject.message();
  }

  /** Such as {@code 3 rows miss 1 key of customers, such as 31}. */
  public static String describe(Status.Orphans orphans) {
    return "%s %s %s of %s, such as %s"
        .formatted(
            Counts.of(orphans.rows(), "row"),
            orphans.held() ? "held for" : "without",
            Counts.of(orphans.keys(), "key"),
            orphans.parent(),
            orphans.sampleKey());
  }
}
