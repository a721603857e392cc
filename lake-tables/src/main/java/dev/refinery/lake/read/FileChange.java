package dev.refinery.lake.read;

import static java.util.Objects.requireNonNull;

import dev.refinery.lake.TableName;
import java.io.Serializable;
import org.apache.iceberg.FileScanTask;
import org.jspecify.annotations.Nullable;

/** One data file with its deletes in two snapshots; null where a snapshot lacks the file. */
public record FileChange(
    TableName table, @Nullable FileScanTask before, @Nullable FileScanTask after)
    implements Serializable {

  String location() {
    return requireNonNull(after != null ? after : before).file().location();
  }
}
