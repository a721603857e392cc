package dev.refinery.runtime.commit;

import com.google.common.collect.Sets;
import dev.refinery.lake.TableName;
import dev.refinery.lake.log.CommitPlan;
import dev.refinery.lake.write.WriterReport;
import java.io.Serializable;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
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
    plan.halted().forEach((table, reason) -> failing.put(table, new Failure(table, reason)));
    // What fails behind a failure may do so only for the rows that are missing.
    return spread(
        plan,
        plan.targets().stream()
            .filter(target -> Collections.disjoint(target.ancestry().tables(), failing.keySet()))
            .flatMap(target -> Stream.ofNullable(failing.get(target.name())))
            .toList());
  }

  /** The tables that these failures reach, each with the first that does. */
  static Map<TableName, Failure> spread(CommitPlan plan, List<Failure> causes) {
    Map<TableName, Failure> paused = new HashMap<>();
    causes.forEach(cause -> paused.put(cause.table, cause));
    for (Failure cause : causes) {
      Set<TableName> failed = Sets.newHashSet(cause.table);
      plan.targets().stream()
          .filter(target -> target.name().equals(cause.table))
          .forEach(target -> failed.addAll(target.ancestry().siblings()));
      plan.targets().stream()
          .filter(
              target ->
                  failed.contains(target.name())
                      || !Collections.disjoint(failed, target.ancestry().tables()))
          .forEach(target -> paused.putIfAbsent(target.name(), cause));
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
