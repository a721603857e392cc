package dev.refinery.batch.query;

import static java.util.stream.Collectors.joining;

import dev.refinery.job.plan.HistoryPlan;
import dev.refinery.job.plan.RecordedColumns;
import dev.refinery.lake.Commit;
import dev.refinery.lake.Lake;
import dev.refinery.lake.Pause;
import dev.refinery.lake.TableName;
import dev.refinery.lake.log.CommitLog;
import dev.refinery.lake.log.Pauses;
import dev.refinery.lake.read.KeyLookup;
import dev.refinery.lake.read.TableSnapshot;
import dev.refinery.model.Consumer;
import dev.refinery.model.Counts;
import dev.refinery.model.DerivedTable;
import dev.refinery.model.Project;
import dev.refinery.model.RefineryException;
import dev.refinery.model.Source;
import dev.refinery.model.Spelling;
import dev.refinery.rows.RowValues;
import dev.refinery.schemas.fields.FieldPath;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * A table of the project, as {@code get} sees it.
 *
 * @param log lists the commits of the job that writes it
 * @param nullable whether null is a value of its key
 */
public record KeyedTable(TableName name, TableName log, List<String> key, boolean nullable) {
  /** A row, as {@link RowValues#toJava} values. */
  public record Row(RowType columns, List<@Nullable Object> values) {}

  /** A consumer's table needs its namespace only where another table has the same name. */
  public static KeyedTable named(String name, Project project, Lake lake) {
    List<KeyedTable> all = all(RecordedColumns.withDatabaseKeys(lake, project));
    List<KeyedTable> found =
        all.stream()
            .filter(
                table ->
                    table.name.toString().equalsIgnoreCase(name)
                        || table.name.name().equalsIgnoreCase(name))
            .toList();
    if (found.isEmpty()
        && project
            .allDefinitions()
            .anyMatch(
                table -> table.view() && List.of(name.split("\\.", -1)).contains(table.name()))) {
      throw RefineryException.invalid(
          name + " is a view, which has no stored rows. Use: refinery query");
    } else if (found.isEmpty()) {
      List<String> names =
          all.stream().map(t -> name.contains(".") ? t.name.toString() : t.name.name()).toList();
      throw RefineryException.invalid(
          "\"%s\" is no source or table of the project.%s For a version or anything else, use: refinery query"
              .formatted(name, Spelling.didYouMean(name, names)));
    } else if (found.size() > 1) {
      throw RefineryException.invalid(
          "Several consumers have a table %s. Name one: %s."
              .formatted(name, found.stream().map(t -> t.name.toString()).collect(joining(", "))));
    }
    return found.get(0);
  }

  public static List<KeyedTable> all(Project project) {
    String name = project.name();
    TableName log = TableName.commits(name);
    List<KeyedTable> tables = new ArrayList<>();
    for (Source source : project.sources()) {
      List<String> key = source.key();
      tables.add(new KeyedTable(TableName.phaseOne(name, source.name()), log, key, false));
      if (source.history()) {
        TableName history = TableName.phaseOne(name, source.historyName());
        tables.add(new KeyedTable(history, log, HistoryPlan.key(key), true));
      }
    }
    for (DerivedTable table : project.tables()) {
      tables.add(new KeyedTable(TableName.phaseOne(name, table.name()), log, table.key(), true));
    }
    for (Consumer consumer : project.consumers()) {
      for (DerivedTable table : consumer.tables()) {
        tables.add(
            new KeyedTable(
                TableName.ofConsumer(name, consumer.name(), table.name()),
                TableName.commits(name, consumer.name()),
                table.key(),
                true));
      }
    }
    return tables;
  }

  /** Why its rows are not those of phase 1's last commit, if that is for a failure. */
  public Optional<Pause> pause(Lake lake, String project) {
    return CommitLog.last(lake, log)
        .flatMap(
            own ->
                Pauses.of(
                    name,
                    own,
                    own.upstreamCommit() == null
                        ? own
                        : CommitLog.last(lake, TableName.commits(project)).orElse(own)));
  }

  /** The row of the last commit that has this key. It fails where there is none. */
  public Row get(Lake lake, List<String> typed, String nullWord) {
    Optional<Commit> last = CommitLog.last(lake, log);
    if (last.filter(commit -> commit.has(name)).isEmpty()) {
      throw RefineryException.failed(
          last.map(commit -> commit.paused().get(name.toString()))
              .map(Pause::reason)
              .orElse(name + " is not in the last commit. Build it with: refinery run"));
    } else if (key.isEmpty()) {
      throw RefineryException.invalid(
          name + " has no key. Give it one in refinery.yaml, or use: refinery query");
    } else if (typed.size() != key.size()) {
      throw RefineryException.invalid(
          "The key of %s is (%s), so give %s, not %d."
              .formatted(
                  name, String.join(", ", key), Counts.of(key.size(), "value"), typed.size()));
    }
    TableSnapshot table = TableSnapshot.asOf(lake, name, last);
    List<KeyLookup.Part> parts = new ArrayList<>();
    StringJoiner described = new StringJoiner(", ", "(", ")");
    for (int i = 0; i < key.size(); i++) {
      FieldPath column = FieldPath.find(table.columns(), key.get(i)).orElseThrow(this::otherKey);
      String text = typed.get(i);
      boolean isNull = nullable && text.equals(nullWord);
      parts.add(
          new KeyLookup.Part(
              column.names(), isNull ? null : TypedValues.of(key.get(i), column.type(), text)));
      described.add(key.get(i) + " = " + text);
    }
    List<List<@Nullable Object>> rows = KeyLookup.rows(table, parts);
    if (rows.isEmpty()) {
      throw RefineryException.failed(name + " has no row for the key " + described + ".");
    } else if (rows.size() > 1) {
      throw otherKey();
    }
    return new Row(table.columns(), rows.get(0));
  }

  private RefineryException otherKey() {
    return RefineryException.failed(
        "%s was not built with the key (%s). Bring it up to date with: refinery run"
            .formatted(name, String.join(", ", key)));
  }
}
