package dev.refinery.runtime.commit;

import dev.refinery.lake.TableName;
import dev.refinery.lake.log.CommitPlan;
import dev.refinery.lake.write.TargetTable;
import dev.refinery.lake.write.WriterReport;
import java.io.Serializable;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A table that has failing rows at a barrier, and what to say of one of them. */
record Failure(TableName table, String reason) implements Serializable {

  /** The tables that stay as they are, each with the failure that is the cause. */
  static Map<TableName, Failure> pausing(CommitPlan plan, List<WriterReport.Failing> reports) {
    Map<TableName, Failure> failing = new HashMap<>();
    reports.stream()
        .collect(Collectors.groupingBy(WriterReport.Failing::table))
        .forEach((table, own) -> of(table, own).ifPresent(found -> failing.put(table, found)));
    // What fails behind a failure may do so only for the rows that are missing.
    List<Failure> causes =
        plan.targets().stream()
            .filter(target -> Collections.disjoint(target.ancestry().tables(), failing.keySet()))
            .flatMap(target -> Stream.ofNullable(failing.get(target.name())))
            .toList();
    Map<TableName, Failure> paused = new HashMap<>();
    for (TargetTable target : plan.targets()) {
      causes.stream()
          .filter(
              cause ->
                  cause.table.equals(target.name())
                      || target.ancestry().tables().contains(cause.table))
          .findFirst()
          .ifPresent(cause -> paused.put(target.name(), cause));
    }
    return paused;
  }

  /** A row may come through one subtask and go through another, so only the sums count. */
  private static Optional<Failure> of(TableName table, List<WriterReport.Failing> reports) {
    if (reports.stream().mapToLong(WriterReport.Failing::rows).sum() == 0) {
      return Optional.empty();
    }
    Map<String, WriterReport.Example> net = new LinkedHashMap<>();
    reports.forEach(
        report ->
            report.examples().forEach((row, it) -> net.merge(row, it, WriterReport.Example::plus)));
    String reason =
        net.values().stream()
            .filter(example -> example.copies() > 0)
            .map(WriterReport.Example::reason)
            .min(Comparator.naturalOrder())
            .orElse(
                "Rows fail in its SQL or its rules, or repeat a key. `refinery rebuild` names"
                    + " one.");
    return Optional.of(new Failure(table, reason));
  }
}
