package dev.refinery.cli.status;

import java.time.Duration;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * When a project counts as unhealthy. A null limit is not checked.
 *
 * @param lag how long a record, a file or a commit may wait
 * @param backlog how many records of one source may wait
 * @param age how long a source may go without a record
 * @param orphans how many orphans one table may have
 * @param window how far back the records go whose share of rejects is held to {@code max_rejects}
 * @param timeout how long Kafka and the catalog may take to answer
 * @param ignored kinds of problem, each alone or as {@code KIND:SUBJECT}
 */
public record Thresholds(
    Duration lag,
    long backlog,
    @Nullable Duration age,
    @Nullable Long orphans,
    Duration window,
    Duration timeout,
    Set<String> ignored) {
  boolean ignores(Status.Problem problem) {
    String kind = problem.kind().word();
    return ignored.contains(kind) || ignored.contains(kind + ":" + problem.subject());
  }
}
