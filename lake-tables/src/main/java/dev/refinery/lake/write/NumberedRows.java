package dev.refinery.lake.write;

import static java.util.Objects.requireNonNull;

import dev.refinery.lake.files.TableFiles;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.data.RowData;
import org.apache.iceberg.DataFile;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/** Writes rows whose ids rise, and notes which ids each file gets. */
final class NumberedRows implements AutoCloseable {
  private final TableFiles files;
  private final Map<String, Roaring64NavigableMap> idsByFile = new HashMap<>();

  NumberedRows(TargetTable target) {
    files = new TableFiles(target.table(), target.columns());
  }

  void append(RowData row, long id) {
    idsByFile.computeIfAbsent(files.append(row), file -> new Roaring64NavigableMap()).addLong(id);
  }

  List<IndexedFile> finish() {
    List<IndexedFile> finished = new ArrayList<>();
    for (DataFile file : files.finish()) {
      Roaring64NavigableMap ids = requireNonNull(idsByFile.remove(file.location()));
      ids.runOptimize();
      finished.add(new IndexedFile(file, ids, List.of()));
    }
    return finished;
  }

  @Override
  public void close() {
    files.close();
  }
}
