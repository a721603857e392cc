package dev.refinery.lake;

import dev.refinery.model.RefineryException;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.encryption.EncryptionManager;

/** A table as it was at one moment. It never refreshes, and takes no commit. */
final class FrozenTable extends StaticTableOperations {
  private final TableName name;
  private final EncryptionManager encryption;

  private FrozenTable(TableName name, Table table) {
    super(
        ((HasTableOperations) table).operations().current(), table.io(), table.locationProvider());
    this.name = name;
    encryption = table.encryption();
  }

  static Table of(TableName name, Table table) {
    return new BaseTable(new FrozenTable(name, table), table.name());
  }

  static RefineryException refusal(TableName name) {
    return RefineryException.failed(
        name + " does not fit the project as it is now. Bring it up to date with: refinery run");
  }

  @Override
  public EncryptionManager encryption() {
    return encryption;
  }

  @Override
  public void commit(TableMetadata base, TableMetadata metadata) {
    throw refusal(name);
  }
}
