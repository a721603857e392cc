package dev.refinery.bench.workload;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The right answer: a checksum of each keyed table, and the number of records by topic. */
public final class Expected {
  private final Map<Output, Checksum> checksums = new EnumMap<>(Output.class);
  private final Map<String, Long> records;

  private record Revenue(long lines, BigDecimal total) {
    Revenue plus(Revenue other) {
      return new Revenue(lines + other.lines, total.add(other.total));
    }
  }

  Expected(List<Part> parts, LineStore lines, Map<String, Long> records) {
    this.records = Map.copyOf(records);
    for (Output table : Output.values()) {
      checksums.put(table, new Checksum(table));
    }
    parts.forEach(part -> checksum(Output.PARTS).add(part.row()));
    Map<List<String>, Revenue> revenues = new HashMap<>();
    for (int i = 0; i < lines.size(); i++) {
      if (!lines.isDeleted(i)) {
        Line line = lines.get(i);
        Part part = parts.get(Math.toIntExact(line.partKey() - 1));
        addSale(line, part);
        revenues.merge(
            List.of(part.generated().getBrand(), line.shipMode()),
            new Revenue(1, line.total()),
            Revenue::plus);
      }
    }
    revenues.forEach(
        (key, revenue) ->
            checksum(Output.BRAND_REVENUE)
                .add(List.of(key.get(0), key.get(1), revenue.lines(), revenue.total())));
  }

  public Checksum checksum(Output table) {
    return Objects.requireNonNull(checksums.get(table));
  }

  public Map<String, Long> records() {
    return records;
  }

  private void addSale(Line line, Part part) {
    String type = part.generated().getType();
    BigDecimal total = line.total();
    List<Object> row = new ArrayList<>(line.row());
    checksum(Output.LINE_ITEMS).add(row);
    row.addAll(List.of(part.name(), part.generated().getBrand(), type, total));
    checksum(Output.SALES).add(row);
    checksum(Output.SALE_LINES)
        .add(
            List.of(
                line.orderKey(),
                line.lineNumber(),
                line.seq(),
                line.shipDate(),
                part.name(),
                line.quantity(),
                total));
    checksum(Output.SALE_FEATURES)
        .add(
            List.of(
                line.orderKey(),
                line.lineNumber(),
                type,
                line.extendedPrice().multiply(line.discount()),
                line.receiptDate().isAfter(line.commitDate()),
                line.returnFlag().equals("R")));
  }
}
