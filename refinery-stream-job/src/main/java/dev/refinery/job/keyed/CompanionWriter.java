package dev.refinery.job.keyed;

import dev.refinery.lake.write.IndexedFiles;
import dev.refinery.lake.write.TargetTable;
import dev.refinery.runtime.flow.Flow;
import dev.refinery.runtime.flow.Routing;
import dev.refinery.runtime.write.TableWriter;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * Writes a table by key, together with a companion table for what its rows cannot show, such as
 * deletes. A row of the companion is called a note.
 */
public abstract class CompanionWriter extends TableWriter {
  private static final long serialVersionUID = 1L;

  private final TargetTable table;
  private final TargetTable companion;

  private transient IndexedFiles rows;
  private transient IndexedFiles notes;

  CompanionWriter(TargetTable table, TargetTable companion, boolean follow) {
    super(follow);
    this.table = table;
    this.companion = companion;
  }

  final Flow attach(Flow changes, Routing routing) {
    return attach(changes, routing, table);
  }

  @Override
  protected void open() throws Exception {
    super.open();
    rows = open(table);
    notes = open(companion);
  }

  /** Changes, adds or removes a row and emits that change. Returns the new row's id. */
  public final long replaceRow(long id, @Nullable RowData before, @Nullable RowData after) {
    if (before != null) {
      rows.delete(id, before);
    }
    emit(before, after);
    return after == null ? IndexedFiles.NO_ROW : rows.append(after);
  }

  /** Returns the note's id. */
  public final long addNote(RowData note) {
    return notes.append(note);
  }

  public final void removeNote(long id, RowData note) {
    notes.delete(id, note);
  }
}
