package dev.refinery.sql.algebra;

import com.google.common.collect.Maps;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.table.types.logical.RowType;

/** Expressions over one row of a table. */
public record RowByRow(Relation.Scan table, List<Expr> values) {
  /** Empty for a relation that does more than that. */
  public static Optional<RowByRow> of(Relation relation) {
    if (relation instanceof Relation.Scan scan) {
      return Optional.of(new RowByRow(scan, List.copyOf(scan.columns())));
    }
    if (!(relation instanceof Relation.Project project)
        || project.exprs().stream().flatMap(Expr::parts).anyMatch(Subquery.class::isInstance)) {
      return Optional.empty();
    }
    return of(project.input())
        .map(
            below -> {
              List<Column> columns = project.input().columns();
              Map<Column, Expr> values =
                  Maps.toMap(columns, column -> below.values.get(columns.indexOf(column)));
              return new RowByRow(
                  below.table,
                  project.exprs().stream().map(value -> value.replace(values)).toList());
            });
  }

  /** The table's columns that they use. */
  public RowType reads() {
    Set<Column> used = new HashSet<>();
    values.forEach(value -> used.addAll(value.uses()));
    return new Relation.Scan(
            table.namespace(),
            table.table(),
            Maps.filterKeys(table.names(), used::contains),
            table.guarantees())
        .type();
  }
}
