package dev.refinery.cli.status;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.refinery.cli.terminal.JsonOutput;
import dev.refinery.job.scan.Arrivals;
import dev.refinery.job.scan.FutureRows;
import dev.refinery.lake.Pause;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A project at one moment. The names here are the fields of {@code status --json}, which
 * docs/operating/status.md explains and scripts rely on. Null stands for what is not known, or does
 * not apply.
 */
public record Status(
    String project,
    @Nullable String profile,
    Instant at,
    boolean healthy,
    List<Problem> problems,
    List<Job> jobs,
    List<Table> tables,
    List<Volume> commits,
    List<Left> leftovers) {
  public static final String PHASE_ONE = "phase 1";

  /** A constant that users read and write in lower case. */
  public interface Word {
    String name();

    @JsonValue
    default String word() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** Why the project is unhealthy, in a message of one line that names its subject. */
  public record Problem(Kind kind, String subject, String message) {
    public enum Kind implements Word {
      UNREACHABLE,
      FAILING,
      PAUSED,
      NOT_BUILT,
      WAITING,
      GAP,
      REFUSED,
      LAG,
      STALE,
      REJECTS,
      ORPHANS,
      STOPPED_COLUMN,
      FUTURE_ROW
    }
  }

  /** A table, source or consumer that the project no longer has, by the name that drops it. */
  public record Left(String kind, String name) {}

  /** Phase 1, or a consumer. */
  public record Job(
      String name,
      boolean deployed,
      @Nullable Long commit,
      @Nullable Instant committedAt,
      @Nullable Long commitsBehind,
      @Nullable Instant behindSince,
      @Nullable Instant restsUntil,
      List<String> failures,
      List<String> destinations) {}

  /** A source's table or history, or a derived table of either phase. */
  public record Table(
      String name,
      Origin kind,
      String job,
      State state,
      @Nullable Long rows,
      @Nullable Instant changedAt,
      List<String> waitsFor,
      @Nullable Pause pause,
      List<Reject> rejects,
      List<Orphans> orphans,
      long heldRows,
      boolean countsExact,
      @Nullable Input source,
      List<String> reads,
      boolean published,
      List<String> key,
      List<Column> columns,
      @Nullable String sql) {
    public enum Origin implements Word {
      SOURCE,
      HISTORY,
      DERIVED,
      VIEW
    }

    public enum State implements Word {
      BUILT,
      EMPTY,
      WAITING,
      PAUSED,
      NOT_BUILT,
      VIEW
    }

    public String bareName() {
      return name.substring(name.indexOf('.') + 1);
    }

    public long rejected() {
      return rejects.stream().filter(Reject::leavesOut).mapToLong(Reject::count).sum();
    }

    public long orphaned() {
      return orphans.stream().mapToLong(Orphans::rows).sum();
    }
  }

  /** What comes into a source. */
  public record Input(
      String topic,
      String rawTable,
      long records,
      @Nullable Instant newestRecordAt,
      @Nullable Long lagRecords,
      boolean lagExact,
      @Nullable Instant lagSince,
      @Nullable Long lagFiles,
      @Nullable String nextFile,
      @Nullable String refusal,
      @Nullable Instant filesSince,
      List<String> gaps,
      long recentRecords,
      long recentRejects,
      List<Arrivals.Stopped> stoppedColumns,
      @Nullable FutureRows futureRows) {}

  /** What one rule has found, with the newest case. */
  public record Reject(
      String rule,
      String action,
      long count,
      String message,
      @Nullable String position,
      @Nullable String payload) {
    public boolean leavesOut() {
      return action.equals("reject");
    }
  }

  /** The rows that miss a parent, with the key that most of them refer to. */
  public record Orphans(String parent, long keys, long rows, boolean held, String sampleKey) {}

  /** A column, or a field inside one, as a pin would name it. */
  public record Column(String name, String type) {}

  /** By source, the records that one commit of phase 1 took in, and those that it rejected. */
  public record Volume(
      long commit, Instant committedAt, Map<String, Long> records, Map<String, Long> rejected) {}

  public Job jobOf(Table table) {
    return jobs.stream().filter(job -> job.name().equals(table.job())).findFirst().orElseThrow();
  }

  public List<Table> tablesOf(String job) {
    return tables.stream().filter(table -> table.job().equals(job)).toList();
  }

  /** Those of its columns too. */
  public List<Problem> problemsOf(Table table) {
    return problems.stream()
        .filter(problem -> (problem.subject() + ".").startsWith(table.name() + "."))
        .toList();
  }

  /** In ASCII, so that no character of the data can steer a terminal. */
  public String toJson() throws IOException {
    return JsonOutput.of(this);
  }
}
