package dev.refinery.runtime.sql;

import dev.refinery.runtime.flow.Flow;
import java.util.List;

/** Supplies the tables that a job's SQL reads. */
public interface Changelogs {
  /** Just these columns of the table, in this order, with the types that they have now. */
  Flow read(String table, List<String> columns);
}
