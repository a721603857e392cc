package dev.refinery.sql.plan;

import dev.refinery.model.Version;
import dev.refinery.sql.algebra.RowByRow;
import dev.refinery.sql.schema.View;
import org.apache.flink.table.types.logical.RowType;

/**
 * A version of a table, checked against the table's columns and against its promise.
 *
 * @param sql a SELECT that gives exactly {@code columns}
 * @param values its columns, over the table's
 * @param promise what later plans must keep to; it is stored as the view's {@code
 *     TableProperty.FIXED_COLUMNS}
 */
public record VersionPlan(
    Version definition, String sql, RowType columns, RowByRow values, String promise) {

  public String name() {
    return definition.name();
  }

  public View view(String namespace) {
    return new View(namespace, name(), definition.table(), sql);
  }
}
