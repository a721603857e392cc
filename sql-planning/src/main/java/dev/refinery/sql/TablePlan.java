package dev.refinery.sql;

import dev.refinery.model.DerivedTable;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.types.logical.RowType;

/**
 * A derived table whose SQL can be kept exact.
 *
 * @param sql the SELECT as it runs, in streams and in batch
 * @param reads by table, the columns that it uses
 * @param compiled Flink's streaming plan, as JSON
 */
public record TablePlan(
    DerivedTable definition,
    String sql,
    RowType columns,
    Map<String, RowType> reads,
    String compiled) {

  public String name() {
    return definition.name();
  }

  public Input asInput(String namespace) {
    List<String> key = definition.key();
    return new Input(
        namespace, name(), columns, false, key.isEmpty() ? List.of() : List.of(key), false);
  }

  /** All that decides what the table's state means. */
  public String fingerprint() {
    return name() + definition.key() + sql + reads;
  }
}
