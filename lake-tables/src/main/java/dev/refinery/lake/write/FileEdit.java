package dev.refinery.lake.write;

import com.google.common.collect.Iterables;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.RowDelta;

/** Files that a table gains and loses. One that is added and then removed is in neither. */
public final class FileEdit {
  private final Map<String, ContentFile<?>> added = new LinkedHashMap<>();
  private final List<ContentFile<?>> removed = new ArrayList<>();

  static FileEdit of(Iterable<? extends WriterReport.Files> reports) {
    FileEdit edit = new FileEdit();
    for (WriterReport.Files report : reports) {
      report.removed().forEach(edit::remove);
      report.added().forEach(edit::add);
    }
    return edit;
  }

  public void add(ContentFile<?> file) {
    added.put(file.location(), file);
  }

  public void remove(ContentFile<?> file) {
    if (added.remove(file.location()) == null) {
      removed.add(file);
    }
  }

  public List<ContentFile<?>> added() {
    return List.copyOf(added.values());
  }

  public List<ContentFile<?>> removed() {
    return List.copyOf(removed);
  }

  /** By how much the table grows. */
  long netRows() {
    return rows(added.values()) - rows(removed);
  }

  private static long rows(Collection<ContentFile<?>> files) {
    return files.stream()
        .mapToLong(file -> file instanceof DataFile ? file.recordCount() : -file.recordCount())
        .sum();
  }

  void addTo(RowDelta delta) {
    Iterables.filter(added.values(), DataFile.class).forEach(delta::addRows);
    Iterables.filter(added.values(), DeleteFile.class).forEach(delta::addDeletes);
    Iterables.filter(removed, DataFile.class).forEach(delta::removeRows);
    Iterables.filter(removed, DeleteFile.class).forEach(delta::removeDeletes);
  }

  void addTo(RewriteFiles rewrite) {
    Iterables.filter(added.values(), DataFile.class).forEach(rewrite::addFile);
    Iterables.filter(added.values(), DeleteFile.class).forEach(rewrite::addFile);
    Iterables.filter(removed, DataFile.class).forEach(rewrite::deleteFile);
    Iterables.filter(removed, DeleteFile.class).forEach(rewrite::deleteFile);
  }
}
