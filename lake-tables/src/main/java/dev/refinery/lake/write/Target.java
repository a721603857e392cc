package dev.refinery.lake.write;

import dev.refinery.lake.Lake;
import dev.refinery.lake.Layout;
import dev.refinery.lake.TableName;
import java.io.Serializable;
import org.apache.flink.table.types.logical.RowType;
import org.apache.iceberg.SerializableTable;
import org.apache.iceberg.Table;
import org.apache.iceberg.Transaction;

/**
 * A table that a job writes.
 *
 * @param table the table as it will be once {@code layout} is committed
 * @param keepsRows whether its rows outlive the job's state, as only the raw layer's do
 */
public record Target(TableName name, Layout layout, Table table, boolean keepsRows)
    implements Serializable {

  /** A table that the job replaces whenever it starts over. */
  public static Target derived(Lake lake, TableName name, Layout layout) {
    Transaction rehearsal = lake.ensure(name, layout).newTransaction();
    layout.applyTo(rehearsal);
    return new Target(name, layout, SerializableTable.copyOf(rehearsal.table()), false);
  }

  /** A table that is only ever added to. */
  public static Target archive(Lake lake, TableName name, Layout layout) {
    return new Target(name, layout, SerializableTable.copyOf(lake.ensure(name, layout)), true);
  }

  public RowType columns() {
    return layout.columns();
  }

  public TableFiles files() {
    return new TableFiles(name, table, columns());
  }
}
