package dev.refinery.job.keyed;

import static dev.refinery.lake.write.IndexedFiles.NO_ROW;

import dev.refinery.rows.Codec;
import dev.refinery.rows.Packed;
import dev.refinery.rows.Varints;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/**
 * The state of a key of a Debezium source.
 *
 * @param row the id of its row in the source's table
 * @param events each with its id in the tombstones table
 */
record EventEntry(long row, Map<Packed, Long> events) {
  static final EventEntry EMPTY = new EventEntry(NO_ROW, Map.of());
  static final Codec<EventEntry> CODEC = new Format();

  private static final class Format implements Codec<EventEntry> {
    private static final long serialVersionUID = 1L;

    @Override
    public void write(EventEntry entry, DataOutputView out) throws IOException {
      Varints.write(entry.row - NO_ROW, out);
      Varints.write(entry.events.size(), out);
      for (Map.Entry<Packed, Long> event : entry.events.entrySet()) {
        Packed.TYPE.write(event.getKey(), out);
        Varints.write(event.getValue() - NO_ROW, out);
      }
    }

    @Override
    public EventEntry read(DataInputView in) throws IOException {
      long row = Varints.read(in) + NO_ROW;
      Map<Packed, Long> events = new LinkedHashMap<>();
      for (long count = Varints.read(in); count > 0; count--) {
        events.put(Packed.TYPE.read(in), Varints.read(in) + NO_ROW);
      }
      return new EventEntry(row, events);
    }
  }
}
