package dev.refinery.lake.read;

import static java.util.Objects.requireNonNull;

import java.io.Serializable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.jspecify.annotations.Nullable;

/** One data file with its deletes in two snapshots; null where a snapshot lacks the file. */
public record FileChange(@Nullable FileScanTask before, @Nullable FileScanTask after)
    implements Serializable {

  public DataFile file() {
    return requireNonNull(after != null ? after : before).file();
  }
}
