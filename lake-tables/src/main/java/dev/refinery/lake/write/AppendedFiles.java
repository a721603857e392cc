package dev.refinery.lake.write;

import dev.refinery.lake.TableName;
import dev.refinery.lake.files.TableFiles;
import java.util.List;
import java.util.function.Consumer;
import org.apache.flink.table.data.RowData;
import org.apache.iceberg.ContentFile;

/** The files that one subtask adds to a table whose rows never change. */
public final class AppendedFiles implements AutoCloseable {
  private final TableName name;
  private final TableFiles files;

  public AppendedFiles(TargetTable target) {
    name = target.name();
    files = new TableFiles(target.table(), target.columns());
  }

  public void append(RowData row) {
    files.append(row);
  }

  /** Closes the files, and sends them to the committer if there are any. */
  public void report(long checkpoint, Consumer<WriterReport> committer) {
    List<ContentFile<?>> added = List.copyOf(files.finish());
    if (!added.isEmpty()) {
      committer.accept(new WriterReport.Written(name, checkpoint, added, List.of(), List.of()));
    }
  }

  @Override
  public void close() {
    files.close();
  }
}
