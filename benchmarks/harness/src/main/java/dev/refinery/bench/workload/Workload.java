package dev.refinery.bench.workload;

import io.trino.tpch.Distributions;
import io.trino.tpch.LineItem;
import io.trino.tpch.LineItemGenerator;
import io.trino.tpch.PartGenerator;
import io.trino.tpch.TextPool;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Consumer;

/** TPC-H's parts and line items, and then seeded changes to them for as long as they are wanted. */
public final class Workload {
  private static final long SEED = 4;

  // At scale 1.
  private static final int UPDATES = 1_500_000;
  private static final int DELETES = 150_000;
  private static final int RENAMES = 10_000;

  /** The text that comments are cut from. TPC-H's 300 MB would take seconds to make. */
  private static final int TEXT_BYTES = 16 << 20;

  private static final List<String> PART_COLUMNS = Output.PARTS.columns();
  private static final List<String> LINE_COLUMNS = Output.LINE_ITEMS.columns();

  private final SplittableRandom random = new SplittableRandom(SEED);
  private final List<Part> parts = new ArrayList<>();
  private final LineStore lines = new LineStore();
  private final Map<String, Long> records = new HashMap<>();
  private int seq;

  private Workload() {}

  /** Gives every event of the initial load to {@code sink}. */
  public static Workload load(double scale, Consumer<Event> sink) {
    Workload workload = new Workload();
    workload.insert(scale, sink);
    workload.change(scale, sink);
    return workload;
  }

  /** One more change, drawn from the same mix as the load's. */
  public Event nextChange() {
    int draw = random.nextInt(UPDATES + DELETES + RENAMES);
    return draw < UPDATES ? update() : draw < UPDATES + DELETES ? delete() : rename();
  }

  public long events() {
    return seq;
  }

  /** The answer after the events so far. */
  public Expected expected() {
    return new Expected(parts, lines, records);
  }

  private void insert(double scale, Consumer<Event> sink) {
    Distributions distributions = Distributions.getDefaultDistributions();
    TextPool text = new TextPool(TEXT_BYTES, distributions);
    for (io.trino.tpch.Part generated : new PartGenerator(scale, 1, 1, distributions, text)) {
      Part part = new Part(generated, generated.getName(), ++seq);
      parts.add(part);
      sink.accept(partEvent(part));
    }
    for (LineItem item : new LineItemGenerator(scale, 1, 1, distributions, text)) {
      sink.accept(lineEvent(lines.add(item, ++seq)));
    }
  }

  /** Draws without replacement, so that each kind has its exact count. */
  private void change(double scale, Consumer<Event> sink) {
    long updates = Math.round(UPDATES * scale);
    long deletes = Math.round(DELETES * scale);
    for (long left = updates + deletes + Math.round(RENAMES * scale); left > 0; left--) {
      long draw = random.nextLong(left);
      if (draw < updates) {
        updates--;
        sink.accept(update());
      } else if (draw < updates + deletes) {
        deletes--;
        sink.accept(delete());
      } else {
        sink.accept(rename());
      }
    }
  }

  private Event update() {
    int index = liveLine();
    long partKey =
        random.nextInt(10) == 0 ? 1L + random.nextInt(parts.size()) : lines.get(index).partKey();
    int quantity = 1 + random.nextInt(50);
    long price = parts.get(Math.toIntExact(partKey - 1)).generated().getRetailPriceInCents();
    lines.update(index, ++seq, partKey, quantity, price * quantity);
    return lineEvent(index);
  }

  private Event delete() {
    int index = liveLine();
    lines.delete(index, ++seq);
    return lineEvent(index);
  }

  private Event rename() {
    int index = random.nextInt(parts.size());
    io.trino.tpch.Part generated = parts.get(index).generated();
    seq++;
    Part renamed = new Part(generated, generated.getName() + " " + seq, seq);
    parts.set(index, renamed);
    return partEvent(renamed);
  }

  private int liveLine() {
    for (int attempt = 0; attempt < 1_000; attempt++) {
      int index = random.nextInt(lines.size());
      if (!lines.isDeleted(index)) {
        return index;
      }
    }
    throw new IllegalStateException("Nearly every line item is deleted. Use a larger scale.");
  }

  private Event partEvent(Part part) {
    List<Object> row = part.row();
    return event(Event.PARTS, fields(PART_COLUMNS, row, 1), fields(PART_COLUMNS, row, row.size()));
  }

  private Event lineEvent(int index) {
    List<Object> row = lines.get(index).row();
    return event(
        Event.LINE_ITEMS,
        fields(LINE_COLUMNS, row, 2),
        fields(LINE_COLUMNS, row, row.size()) + ",\"deleted\":" + lines.isDeleted(index));
  }

  private Event event(String topic, String keyFields, String valueFields) {
    records.merge(topic, 1L, Long::sum);
    return new Event(topic, "{" + keyFields + "}", "{" + valueFields + "}");
  }

  /** TPC-H's text has no character that JSON escapes. */
  private static String fields(List<String> columns, List<Object> row, int count) {
    StringBuilder json = new StringBuilder(400);
    for (int i = 0; i < count; i++) {
      Object value = row.get(i);
      String quote = value instanceof Number ? "" : "\"";
      json.append(i == 0 ? "\"" : ",\"").append(columns.get(i)).append("\":");
      json.append(quote).append(value).append(quote);
    }
    return json.toString();
  }
}
