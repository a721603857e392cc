package dev.refinery.job.intake;

import dev.refinery.lake.read.RowReader;
import dev.refinery.lake.read.TableVersion;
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
record BacklogFile<O>(O origin, RowReader reader, FileScanTask file) implements Serializable {
  static <O> List<BacklogFile<O>> of(O origin, TableVersion table) {
    return of(origin, table, table.files());
  }

  static <O> List<BacklogFile<O>> of(O origin, TableVersion table, List<FileScanTask> files) {
    RowReader reader = table.reader();
    return files.stream().map(file -> new BacklogFile<>(origin, reader, file)).toList();
  }

  /** Those of the files that one subtask reads. */
  static <O> List<BacklogFile<O>> share(List<BacklogFile<O>> files, TaskInfo task) {
    return IntStream.range(0, files.size())
        .filter(i -> i % task.getNumberOfParallelSubtasks() == task.getIndexOfThisSubtask())
        .mapToObj(files::get)
        .toList();
  }

  RowType columns() {
    return reader.columns();
  }

  void read(Predicate<RowData> which, Consumer<RowData> rows) {
    reader.read(file, Backlog.only(which, rows));
  }
}
