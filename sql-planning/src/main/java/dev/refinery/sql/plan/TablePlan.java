package dev.refinery.sql.plan;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import dev.refinery.model.DerivedTable;
import dev.refinery.model.stored.TableProperty;
import dev.refinery.sql.algebra.PlanText;
import dev.refinery.sql.algebra.Relation;
import dev.refinery.sql.frontend.Outline;
import dev.refinery.sql.schema.FixedColumns;
import dev.refinery.sql.schema.Input;
import dev.refinery.sql.schema.KeyColumns;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.types.logical.RowType;

/**
 * A derived table with its plan.
 *
 * @param query its plan, which gives exactly {@code columns}
 * @param reads by table, the columns that it uses; a parent that it holds rows for is among them
 * @param functions stands for the code of the project's own functions that it calls
 * @param provisional whether it reads a table whose columns are not fixed yet
 * @param versions those that it reads; {@code reads} has the tables beneath them
 */
public record TablePlan(
    DerivedTable definition,
    Relation query,
    RowType columns,
    Map<String, RowType> reads,
    FixedColumns fixed,
    String functions,
    boolean provisional,
    TableChecks checks,
    List<VersionPlan> versions) {

  public String name() {
    return definition.name();
  }

  public Input asInput(String namespace) {
    List<String> key = definition.key();
    return new Input(
        namespace,
        name(),
        columns,
        false,
        key.isEmpty() ? List.of() : List.of(key),
        provisional && Outline.of(definition.sql().text()).selectsStar(),
        List.of(),
        provisional,
        KeyColumns.of(key));
  }

  /** All that decides what the table's state means. */
  public String fingerprint() {
    return name()
        + definition.key()
        + PlanText.of(query)
        + reads
        + functions
        + checks.fingerprint();
  }

  /** A hash of its {@link #fingerprint}. */
  public String digest() {
    return Hashing.murmur3_128().hashString(fingerprint(), UTF_8).toString();
  }

  /** What its Iceberg table records of the plan. */
  public Map<String, String> properties() {
    return Map.of(
        TableProperty.FIXED_COLUMNS.key(), fixed().toJson(), TableProperty.PLAN.key(), digest());
  }
}
