package dev.refinery.job.keyed;

import dev.refinery.job.raw.Position;
import dev.refinery.rows.Change;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.util.function.ThrowingConsumer;

/**
 * Puts changes back into the order of their offsets, in a scratch file. Offsets are dense, so they
 * fall into pages that are small enough to sort in memory.
 */
final class EventSpool implements AutoCloseable {
  private static final int OFFSETS_IN_PAGE = 1024;

  private record Page(int partition, long number) {}

  private record Extent(long start, int length) {}

  private final RandomAccessFile file;
  private final Path path;
  private final int unwrittenBytesMax;
  private final Map<Page, DataOutputSerializer> unwritten = new HashMap<>();
  private final Map<Page, List<Extent>> written =
      new TreeMap<>(Comparator.comparingInt(Page::partition).thenComparingLong(Page::number));
  private int unwrittenBytes;

  EventSpool(Path path, int unwrittenBytesMax) throws IOException {
    this.path = path;
    this.unwrittenBytesMax = unwrittenBytesMax;
    file = new RandomAccessFile(path.toFile(), "rw");
  }

  void add(Position at, Change change) throws IOException {
    DataOutputSerializer page =
        unwritten.computeIfAbsent(
            new Page(at.partition(), at.offset() / OFFSETS_IN_PAGE),
            unused -> new DataOutputSerializer(256));
    int before = page.length();
    page.writeShort((int) (at.offset() % OFFSETS_IN_PAGE));
    change.write(page);
    unwrittenBytes += page.length() - before;
    if (unwrittenBytes >= unwrittenBytesMax) {
      flush();
    }
  }

  private void flush() throws IOException {
    for (Map.Entry<Page, DataOutputSerializer> page : unwritten.entrySet()) {
      DataOutputSerializer bytes = page.getValue();
      written
          .computeIfAbsent(page.getKey(), unused -> new ArrayList<>(1))
          .add(new Extent(file.getFilePointer(), bytes.length()));
      file.write(bytes.getSharedBuffer(), 0, bytes.length());
    }
    unwritten.clear();
    unwrittenBytes = 0;
  }

  /** Gives all the changes, one partition after another. Nothing may be added afterwards. */
  void replay(ThrowingConsumer<Change, Exception> changes) throws Exception {
    flush();
    for (List<Extent> page : written.values()) {
      List<Map.Entry<Short, Change>> byOffset = new ArrayList<>();
      for (Extent extent : page) {
        byte[] bytes = new byte[extent.length];
        file.seek(extent.start);
        file.readFully(bytes);
        DataInputDeserializer in = new DataInputDeserializer(bytes);
        while (in.available() > 0) {
          byOffset.add(Map.entry(in.readShort(), Change.read(in)));
        }
      }
      byOffset.sort(Map.Entry.comparingByKey());
      for (Map.Entry<Short, Change> each : byOffset) {
        changes.accept(each.getValue());
      }
    }
  }

  @Override
  public void close() throws IOException {
    file.close();
    Files.deleteIfExists(path);
  }
}
