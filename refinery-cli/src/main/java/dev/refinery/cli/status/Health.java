package dev.refinery.cli.status;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import dev.refinery.cli.status.Status.Problem;
import dev.refinery.cli.status.Status.Problem.Kind;
import dev.refinery.job.scan.Arrivals;
import dev.refinery.lake.TableName;
import dev.refinery.model.Counts;
import dev.refinery.model.Project;
import dev.refinery.workspace.Leftover;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Holds what was found against the thresholds. */
final class Health {
  private final Project project;
  private final Thresholds limits;
  private final Instant now;
  private final Quoter quoter;
  private final List<Problem> problems = new ArrayList<>();

  Health(Project project, Thresholds limits, Instant now, Quoter quoter) {
    this.project = project;
    this.limits = limits;
    this.now = now;
    this.quoter = quoter;
  }

  void add(Problem problem) {
    add(problem.kind(), problem.subject(), problem.message());
  }

  void add(Kind kind, String subject, String message) {
    Problem problem = new Problem(kind, subject, quoter.line(message));
    if (!limits.ignores(problem)) {
      problems.add(problem);
    }
  }

  /** Phase 1 comes first. */
  void check(Status.Job job, List<Status.Table> tables) {
    String name = job.name();
    List<String> waits = tables.stream().flatMap(table -> table.waitsFor().stream()).toList();
    // A supervisor tells of waiting tables too, and those have problems of their own.
    job.failures().stream()
        .filter(failure -> waits.stream().noneMatch(failure::endsWith))
        .forEach(failure -> add(Kind.FAILING, name, failure));
    List<String> unbuilt =
        tables.stream()
            .filter(
                table -> table.job().equals(name) && table.state() == Status.Table.State.NOT_BUILT)
            .map(Status.Table::name)
            .toList();
    Optional<String> pausedInput =
        tables.stream()
            .filter(input -> input.pause() != null && !input.job().equals(name))
            .map(Status.Table::name)
            .filter(
                input ->
                    tables.stream()
                        .anyMatch(
                            table -> table.job().equals(name) && table.reads().contains(input)))
            .findFirst();
    String command = job.deployed() ? "refinery deploy" : "refinery run";
    if (tables.stream()
        .filter(table -> table.state() != Status.Table.State.VIEW)
        .allMatch(table -> table.state() == Status.Table.State.NOT_BUILT)) {
      if (name.equals(Status.PHASE_ONE)) {
        add(Kind.NOT_BUILT, name, "Nothing has been committed yet. Start with: " + command);
      }
    } else if (!unbuilt.isEmpty() && pausedInput.isPresent()) {
      add(
          Kind.PAUSED,
          name,
          "Consumer %s cannot build %s while %s is paused."
              .formatted(name, String.join(", ", unbuilt), pausedInput.get()));
    } else if (!unbuilt.isEmpty()) {
      add(
          Kind.NOT_BUILT,
          name,
          "No commit has %s yet. Bring the project up to date with: %s"
              .formatted(String.join(", ", unbuilt), command));
    }
    waited(job.behindSince(), limits.lag())
        .ifPresent(
            time ->
                add(
                    Kind.LAG,
                    name,
                    "Consumer %s is %s behind phase 1, and has been due for %s."
                        .formatted(
                            name, Counts.of(requireNonNull(job.commitsBehind()), "commit"), time)));
  }

  void check(Status.Table table) {
    String name = table.name();
    table.waitsFor().forEach(reason -> add(Kind.WAITING, name, name + " waits for " + reason));
    if (table.pause() != null) {
      add(Kind.PAUSED, name, table.pause().explain(name));
    }
    Long orphansMax = limits.orphans();
    if (orphansMax != null && table.orphaned() > orphansMax) {
      add(Kind.ORPHANS, name, "%s has %s.".formatted(name, Counts.of(table.orphaned(), "orphan")));
    }
    Status.Input input = table.source();
    if (input != null) {
      checkLag(name, input);
      checkFiles(name, input);
      checkRecords(name, input);
    }
  }

  private void checkLag(String name, Status.Input input) {
    input.gaps().forEach(gap -> add(Kind.GAP, name, "There is a gap in " + gap + "."));
    long records = Objects.requireNonNullElse(input.lagRecords(), 0L);
    String backlog =
        "%s has %s in Kafka to take in".formatted(name, StatusPhrases.lagRecords(input));
    Optional<String> stuck = waited(input.lagSince(), limits.lag());
    if (stuck.isPresent()) {
      add(Kind.LAG, name, backlog + ", and none was committed in " + stuck.get() + ".");
    } else if (records > limits.backlog()) {
      add(Kind.LAG, name, backlog + ".");
    }
  }

  private void checkFiles(String name, Status.Input input) {
    if (input.refusal() != null) {
      add(
          Kind.REFUSED,
          name,
          "%s cannot land %s: %s".formatted(name, input.nextFile(), input.refusal()));
      return;
    }
    waited(input.filesSince(), limits.lag())
        .ifPresent(
            time ->
                add(
                    Kind.LAG,
                    name,
                    "%s has had %s to land for %s, starting with %s. A run lands files, or says why it refuses one."
                        .formatted(
                            name,
                            Counts.of(requireNonNull(input.lagFiles()), "file"),
                            time,
                            input.nextFile())));
  }

  private void checkRecords(String name, Status.Input input) {
    Duration age = limits.age();
    if (age != null && input.records() == 0) {
      add(Kind.STALE, name, name + " has had no record yet.");
    } else if (age != null) {
      waited(input.newestRecordAt(), age)
          .ifPresent(
              time ->
                  add(
                      Kind.STALE,
                      name,
                      "The newest record of %s is %s old.".formatted(name, time)));
    }
    if (project.sources().stream()
        .filter(source -> TableName.phaseOne(project.name(), source.name()).toString().equals(name))
        .anyMatch(source -> source.tooManyRejects(input.recentRejects(), input.recentRecords()))) {
      add(
          Kind.REJECTS,
          name,
          "%s rejected %s of its %s in the last %s, which is more than its max_rejects allows."
              .formatted(
                  name,
                  StatusPhrases.number(input.recentRejects()),
                  Counts.of(input.recentRecords(), "record"),
                  StatusPhrases.span(limits.window())));
    }
    if (input.futureRows() != null) {
      add(Kind.FUTURE_ROW, name, input.futureRows().explain(name));
    }
    for (Arrivals.Stopped stopped : input.stoppedColumns()) {
      add(Kind.STOPPED_COLUMN, name + "." + stopped.column(), stopped.advice(name).message());
    }
  }

  /** How long it has been, if that reaches the limit. */
  private Optional<String> waited(@Nullable Instant since, Duration limit) {
    return Optional.ofNullable(since)
        .map(start -> Duration.between(start, now))
        .filter(time -> time.compareTo(limit) >= 0)
        .map(StatusPhrases::span);
  }

  Status status(
      @Nullable String profile,
      List<Status.Job> jobs,
      List<Status.Table> tables,
      List<Status.Volume> commits,
      List<Leftover> leftovers) {
    problems.sort(Comparator.comparing(Problem::kind));
    return new Status(
        project.name(),
        profile,
        now,
        problems.isEmpty(),
        List.copyOf(problems),
        jobs,
        tables,
        commits,
        leftovers.stream()
            .map(left -> new Status.Left(Ascii.toLowerCase(left.kind().name()), left.qualified()))
            .toList());
  }
}
