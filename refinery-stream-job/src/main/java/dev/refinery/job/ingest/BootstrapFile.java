package dev.refinery.job.ingest;

import dev.refinery.lake.read.RowReader;
import dev.refinery.lake.read.TableSnapshot;
import java.io.Serializable;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.iceberg.FileScanTask;

/** One file of a backlog. Its {@code origin} says which of the backlog's tables it belongs to. */
record BootstrapFile<O>(O origin, RowReader reader, FileScanTask file) implements Serializable {
  static <O> List<BootstrapFile<O>> of(O origin, TableSnapshot table) {
    return of(origin, table, table.files());
  }

  static <O> List<BootstrapFile<O>> of(O origin, TableSnapshot table, List<FileScanTask> files) {
    RowReader reader = table.reader();
    return files.stream().map(file -> new BootstrapFile<>(origin, reader, file)).toList();
  }

  /** Those of the files that one subtask reads. */
  static <O> List<BootstrapFile<O>> share(List<BootstrapFile<O>> files, TaskInfo task) {
    return IntStream.range(0, files.size())
        .filter(i -> i % task.getNumberOfParallelSubtasks() == task.getIndexOfThisSubtask())
        .mapToObj(files::get)
        .toList();
  }

  RowType columns() {
    return reader.columns();
  }

  void read(Predicate<RowData> which, Consumer<RowData> rows) {
    reader.read(file, Bootstrap.only(which, rows));
  }
}
