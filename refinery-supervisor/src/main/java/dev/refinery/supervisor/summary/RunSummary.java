package dev.refinery.supervisor.summary;

import dev.refinery.lake.TableName;
import dev.refinery.model.Advice;
import java.util.List;
import java.util.OptionalLong;

/**
 * What a run did, and what it could not do. Its texts may hold secrets.
 *
 * @param tables none before the project's first commit
 * @param findings a sentence on each table's rejects and orphans
 */
public record RunSummary(
    List<Table> tables, List<String> findings, List<Advice> advice, List<String> problems) {
  /** A deployed supervisor reports to no caller. */
  public static final RunSummary NONE = new RunSummary(List.of(), List.of(), List.of(), List.of());

  /**
   * One table at the run's end.
   *
   * @param rows absent while the table waits
   * @param newRecords absent unless it is a source's own table, and so is {@code rejected}
   */
  public record Table(
      TableName name, OptionalLong rows, OptionalLong newRecords, OptionalLong rejected) {}

  public int exitStatus() {
    return problems.isEmpty() ? 0 : 1;
  }
}
