package dev.refinery.runtime.commit;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.inmemory.InMemoryOutputFile;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.SeekableInputStream;
import org.apache.iceberg.io.SupportsBulkOperations;

/** A warehouse in a map. Iceberg's own is one for the whole JVM, and never frees a file. */
final class MemoryFiles implements SupportsBulkOperations {
  private static final long serialVersionUID = 1L;

  private final Map<String, InMemoryOutputFile> files = new HashMap<>();
  private final Consumer<String> beforeDelete;

  MemoryFiles(Consumer<String> beforeDelete) {
    this.beforeDelete = beforeDelete;
  }

  List<String> locations() {
    return List.copyOf(files.keySet());
  }

  boolean has(String location) {
    return files.containsKey(location);
  }

  @Override
  public InputFile newInputFile(String location) {
    return has(location) ? files.get(location).toInputFile() : new Missing(location);
  }

  @Override
  public InMemoryOutputFile newOutputFile(String location) {
    return files.computeIfAbsent(location, InMemoryOutputFile::new);
  }

  @Override
  public void deleteFile(String location) {
    beforeDelete.accept(location);
    files.remove(location);
  }

  @Override
  public void deleteFiles(Iterable<String> locations) {
    locations.forEach(this::deleteFile);
  }

  @Override
  public Map<String, String> properties() {
    return Map.of();
  }

  private record Missing(String location) implements InputFile {
    @Override
    public long getLength() {
      throw new NotFoundException("%s is missing", location);
    }

    @Override
    public SeekableInputStream newStream() {
      throw new NotFoundException("%s is missing", location);
    }

    @Override
    public boolean exists() {
      return false;
    }
  }
}
