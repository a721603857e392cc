package dev.refinery.supervisor.summary;

import com.google.common.base.Joiner;
import com.google.common.collect.Multiset;
import com.google.common.collect.TreeMultiset;
import dev.refinery.lake.Commit;
import dev.refinery.lake.Lake;
import dev.refinery.lake.TableName;
import dev.refinery.lake.read.RowReader;
import dev.refinery.lake.read.TableSnapshot;
import dev.refinery.model.Consumer;
import dev.refinery.model.Counts;
import dev.refinery.model.DerivedTable;
import dev.refinery.model.Project;
import dev.refinery.model.Reference;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.flink.table.data.RowData;

/** What one job's audit tables say of its tables' current rows, as lines of a summary. */
final class AuditFindings {
  private final Lake lake;
  private final Commit commit;
  private final List<String> lines = new ArrayList<>();

  private AuditFindings(Lake lake, Commit commit) {
    this.lake = lake;
    this.commit = commit;
  }

  static List<String> ofPhaseOne(Lake lake, Project project, Commit commit) {
    AuditFindings findings = new AuditFindings(lake, commit);
    findings.addRejects(TableName.rejects(project.name()), project.tables());
    findings.addOrphans(TableName.orphans(project.name()), project.tables());
    return findings.lines;
  }

  static List<String> ofConsumer(Lake lake, String project, Consumer consumer, Commit commit) {
    AuditFindings findings = new AuditFindings(lake, commit);
    findings.addRejects(TableName.rejects(project, consumer.name()), consumer.tables());
    findings.addOrphans(TableName.orphans(project, consumer.name()), consumer.tables());
    return findings.lines;
  }

  private void addRejects(TableName rejects, List<DerivedTable> tables) {
    Map<String, Multiset<String>> rules = new LinkedHashMap<>();
    tables.stream()
        .filter(table -> !table.rules().isEmpty())
        .forEach(table -> rules.put(table.name(), TreeMultiset.create()));
    if (rules.isEmpty()) {
      return;
    }
    read(
        rejects,
        List.of("source", "rule", "action"),
        row -> {
          Multiset<String> failed = rules.get(row.getString(0).toString());
          if (failed != null && row.getString(2).toString().equals("reject")) {
            failed.add(row.getString(1).toString());
          }
        });
    rules.values().removeIf(Multiset::isEmpty);
    rules.forEach(
        (table, failed) ->
            lines.add(
                "%s has %s (%s); see %s."
                    .formatted(
                        table,
                        Counts.of(failed.size(), "rejected row"),
                        Joiner.on(", ").join(failed.entrySet()),
                        rejects)));
  }

  private void addOrphans(TableName orphans, List<DerivedTable> tables) {
    Map<String, Map<String, Long>> counts = new TreeMap<>();
    read(
        orphans,
        List.of("child", "parent", "row_count"),
        row ->
            counts
                .computeIfAbsent(row.getString(0).toString(), child -> new TreeMap<>())
                .merge(row.getString(1).toString(), row.getLong(2), Long::sum));
    counts.forEach(
        (child, byParent) ->
            byParent.forEach(
                (parent, count) ->
                    lines.add(
                        "%s has %s, with no parent in %s%s; see %s."
                            .formatted(
                                child,
                                Counts.of(count, "orphan"),
                                parent,
                                held(tables, child, parent),
                                orphans))));
  }

  /** A table can refer to one parent twice, and hold rows for only one of the two. */
  private static String held(List<DerivedTable> tables, String child, String parent) {
    List<Boolean> holds =
        tables.stream()
            .filter(table -> table.name().equals(child))
            .flatMap(table -> table.references().stream())
            .filter(reference -> reference.parent().equals(parent))
            .map(Reference::hold)
            .toList();
    if (!holds.contains(true)) {
      return "";
    }
    return holds.contains(false) ? " (some may be held back)" : " (held back)";
  }

  private void read(
      TableName name, List<String> columns, java.util.function.Consumer<RowData> rows) {
    if (commit.rows(name) > 0) {
      TableSnapshot table = TableSnapshot.asOf(lake, name, Optional.of(commit));
      RowReader reader = table.reader(columns);
      table.files().forEach(file -> reader.read(file, rows));
    }
  }
}
