package dev.refinery.sql.session;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.refinery.sql.algebra.Expr;
import dev.refinery.sql.algebra.Relation;
import dev.refinery.sql.scalar.Eval;
import dev.refinery.sql.scalar.Evaluator;
import java.io.Serializable;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** A SQL condition over single rows. */
public final class RowCheck implements Serializable {
  private static final long serialVersionUID = 1L;

  private final Expr condition;
  private final Relation.Scan table;
  private final Set<String> columns;
  private final String functions;
  private transient @Nullable Eval eval;

  /** For rows of all the table's columns. */
  public RowCheck(Expr condition, Relation.Scan table, String functions) {
    this.condition = condition;
    this.table = table;
    this.functions = functions;
    columns = Set.copyOf(Maps.filterKeys(table.names(), condition.uses()::contains).values());
  }

  /** The top-level columns that it names. */
  public Set<String> columns() {
    return columns;
  }

  /** Stands for the code of the project's own functions that it calls; empty if there are none. */
  public String functions() {
    return functions;
  }

  /**
   * Call this first, so that a function which cannot start is not taken for a fault of each row.
   */
  public void open() {
    if (eval == null) {
      eval = new Evaluator().compile(condition, table.columns());
    }
  }

  public boolean readsAny(List<String> names) {
    return !names.isEmpty() && !Collections.disjoint(columns, names);
  }

  /** TRUE, FALSE or, for unknown, null. Throws what the expression throws, as a bad CAST does. */
  public @Nullable Boolean test(RowData row) {
    open();
    return (Boolean) requireNonNull(eval).of(row);
  }
}
