package dev.refinery.lake.write;

import static java.util.Objects.requireNonNull;

import dev.refinery.lake.PlanOutdated;
import dev.refinery.lake.commit.Report;
import dev.refinery.lake.maintain.CompactionPolicy;
import dev.refinery.lake.maintain.StoredFile;
import dev.refinery.lake.read.RowReader;
import dev.refinery.lake.rows.JavaSerialized;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.OperatorStateStore;
import org.apache.flink.streaming.api.operators.Output;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.exceptions.NotFoundException;

/**
 * The files of one subtask of a table with an index, and their compaction. Only that subtask has
 * keys in them, which is why a change of parallelism makes a job start over.
 */
public final class IndexedFiles implements AutoCloseable {
  private static final int DELETE_FILES_MAX = 3;

  /** Points the index at a row's new place. */
  public interface Relocation {
    void moved(RowData row, RowLocation from, RowLocation to) throws IOException;

    /** Follows the last row of each file. */
    default void fileDone() throws IOException {}
  }

  private record Owned(Map<String, StoredFile> byLocation) implements Serializable {}

  private final Target target;
  private final Relocation relocation;
  private final TableFiles files;
  private final ListState<Owned> state;
  private final Map<String, StoredFile> owned = new LinkedHashMap<>();

  IndexedFiles(Target target, OperatorStateStore store, Relocation relocation) throws Exception {
    this.target = target;
    this.relocation = relocation;
    files = target.files();
    state =
        store.getListState(
            new ListStateDescriptor<>(
                "files of " + target.name(), new JavaSerialized<>(Owned.class)));
    state.get().forEach(restored -> owned.putAll(restored.byLocation()));
  }

  public RowLocation append(RowData row) {
    return files.append(row);
  }

  /** Deletes a stored row; its values give its partition. */
  public void delete(RowLocation location, RowData row) {
    files.delete(location, row);
  }

  /** Sends the committer this checkpoint's changes, then the compaction that follows them. */
  void report(long checkpoint, Output<?> output) throws IOException {
    Report.Written changes = files.finish();
    if (changes.isEmpty()) {
      return;
    }
    adopt(changes);
    output.collect(Report.TAG, new StreamRecord<>(changes));
    try {
      compact(checkpoint, changes.changedRows(), output);
    } catch (NotFoundException e) {
      PlanOutdated outdated = PlanOutdated.changedByAnother(target.name());
      outdated.addSuppressed(e);
      throw outdated;
    }
  }

  private void compact(long checkpoint, long changedRows, Output<?> output) throws IOException {
    List<StoredFile> chosen =
        CompactionPolicy.choose(owned.values(), target.table().spec(), changedRows);
    List<DeleteFile> obsolete = new ArrayList<>();
    for (StoredFile file : chosen) {
      rewrite(file);
      relocation.fileDone();
      owned.remove(file.data().location());
      obsolete.addAll(file.deletes());
    }
    for (StoredFile file : List.copyOf(owned.values())) {
      if (file.deletes().size() > DELETE_FILES_MAX) {
        files.mergeDeletes(file);
        owned.put(file.data().location(), new StoredFile(file.data(), List.of()));
        obsolete.addAll(file.deletes());
      }
    }
    if (!chosen.isEmpty() || !obsolete.isEmpty()) {
      Report.Written added = files.finish();
      adopt(added);
      Report compacted =
          new Report.Compacted(
              checkpoint, chosen.stream().map(StoredFile::data).toList(), obsolete, added);
      output.collect(Report.TAG, new StreamRecord<>(compacted));
    }
  }

  private void rewrite(StoredFile file) {
    if (file.liveRows() == 0) {
      return;
    }
    long number = TableFiles.number(file.data());
    new RowReader(target.table(), target.table().schema())
        .readWithPositions(
            file.task(target.table()),
            (row, position) -> {
              try {
                relocation.moved(row, new RowLocation(number, position), files.append(row));
              } catch (IOException e) {
                throw new UncheckedIOException(e);
              }
            });
  }

  private void adopt(Report.Written written) {
    written
        .dataFiles()
        .forEach(
            file -> owned.put(file.location(), new StoredFile(file.copyWithoutStats(), List.of())));
    for (DeleteFile deletes : written.deleteFiles()) {
      String location = org.apache.iceberg.util.ContentFileUtil.referencedDataFileLocation(deletes);
      StoredFile file = requireNonNull(owned.get(location), location);
      List<DeleteFile> all = new ArrayList<>(file.deletes());
      all.add(deletes.copyWithoutStats());
      owned.put(location, new StoredFile(file.data(), all));
    }
  }

  void snapshot() throws Exception {
    state.update(List.of(new Owned(new LinkedHashMap<>(owned))));
  }

  @Override
  public void close() {
    files.close();
  }
}
