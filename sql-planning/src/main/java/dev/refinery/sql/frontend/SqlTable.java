package dev.refinery.sql.frontend;

import dev.refinery.sql.algebra.Column;
import dev.refinery.sql.algebra.Relation;
import org.apache.flink.table.types.logical.RowType;

/** A table or a view, as SQL sees it. */
public interface SqlTable {
  String namespace();

  String name();

  RowType columns();

  /** Its rows, with new ids for its columns. */
  Relation rows(Column.Ids ids);
}
