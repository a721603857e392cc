package dev.refinery.runtime.integrity;

import com.google.common.base.Ascii;
import dev.refinery.model.Rule;
import dev.refinery.rows.RowFormat;
import dev.refinery.rows.RowValues;
import dev.refinery.runtime.flow.RowFunction;
import dev.refinery.sql.plan.CompiledRule;
import dev.refinery.sql.plan.TablePlan;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarCharType;

/**
 * Applies a derived table's rules. What it says of a row depends on that row alone, so the row's
 * retraction takes it back.
 */
final class RuleGate implements RowFunction {
  private static final long serialVersionUID = 1L;
  private static final int VALUE_CHARS_MAX = 200;

  /** The output for what is said of the rows that fail a rule. */
  static final int REJECTS = 1;

  /**
   * The output with a reason to pause for each row that fails a rule with {@code on_fail: fail}.
   */
  static final int FAILURES = 2;

  private final String table;
  private final RowType columns;
  private final List<String> key;
  private final List<CompiledRule> rules;
  private final RowFormat format;

  RuleGate(TablePlan table) {
    this.table = table.name();
    columns = table.columns();
    key = table.definition().key();
    rules = table.checks().rules();
    format = new RowFormat(columns);
  }

  List<RowType> outputs() {
    return List.of(columns, Integrity.REJECT_COLUMNS, RowType.of(VarCharType.STRING_TYPE));
  }

  @Override
  public void open() {
    rules.forEach(rule -> rule.check().open());
  }

  /** As for a record, the first rule that keeps a row out is the only one to be reported. */
  @Override
  public void apply(RowData row, Outputs out) {
    List<RowData> warnings = new ArrayList<>(0);
    for (CompiledRule compiled : rules) {
      String failure = compiled.failure(row);
      if (failure == null) {
        continue;
      }
      Rule rule = compiled.rule();
      String message = failure + " for the row " + describe(row, compiled);
      switch (rule.onFail()) {
        case WARN -> warnings.add(texts(row, table, rule.name(), "warn", message));
        case REJECT -> {
          out.emit(REJECTS, texts(row, table, rule.name(), "reject", message));
          return;
        }
        case FAIL -> {
          out.emit(FAILURES, texts(row, stop(rule, message)));
          return;
        }
      }
    }
    warnings.forEach(warning -> out.emit(REJECTS, warning));
    out.emit(row);
  }

  private String stop(Rule rule, String message) {
    return "%s: table %s fails the rule %s: %s. Correct the data, change the rule or set its on_fail to reject."
        .formatted(rule.check().place(), table, rule.name(), message);
  }

  /** The key, then the values that the rule saw; with no key, the whole row. */
  private String describe(RowData row, CompiledRule rule) {
    GenericRowData values = format.canonical(row);
    Set<String> shown = new LinkedHashSet<>(key);
    columns.getFieldNames().stream()
        .filter(column -> key.isEmpty() || rule.check().columns().contains(column))
        .forEach(shown::add);
    StringJoiner text = new StringJoiner(", ", "(", ")");
    for (String column : shown) {
      int position = columns.getFieldIndex(column);
      Object value = RowValues.toJava(columns.getTypeAt(position), values.getField(position));
      String whole = value == null ? "NULL" : RowValues.toText(value);
      text.add(
          column
              + " = "
              + (key.contains(column) ? whole : Ascii.truncate(whole, VALUE_CHARS_MAX, "...")));
    }
    return text.toString();
  }

  private static RowData texts(RowData about, String... values) {
    return GenericRowData.ofKind(
        about.getRowKind(), Stream.of(values).map(StringData::fromString).toArray());
  }
}
