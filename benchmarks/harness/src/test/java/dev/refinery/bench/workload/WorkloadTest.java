package dev.refinery.bench.workload;

import static com.fasterxml.jackson.databind.DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS;
import static com.fasterxml.jackson.databind.DeserializationFeature.USE_LONG_FOR_INTS;
import static java.math.BigDecimal.ONE;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class WorkloadTest {
  private static final double SCALE = 0.002;
  private static final ObjectMapper JSON =
      new ObjectMapper().enable(USE_LONG_FOR_INTS, USE_BIG_DECIMAL_FOR_FLOATS);

  @Test
  void theEventsAreTheSameEachTime() {
    List<Event> first = new ArrayList<>();
    List<Event> second = new ArrayList<>();
    Workload.load(SCALE, first::add);
    Workload.load(SCALE, second::add);
    assertThat(first).isEqualTo(second);
  }

  @Test
  void theCountsFollowTheScale() {
    List<Event> events = new ArrayList<>();
    Workload.load(SCALE, events::add);
    List<Event> lines = events.stream().filter(e -> e.topic().equals(Event.LINE_ITEMS)).toList();
    long inserts = lines.stream().map(Event::key).distinct().count();
    assertThat(events.size() - lines.size()).isEqualTo(400 + 20);
    assertThat(inserts).isBetween(11_800L, 12_200L);
    assertThat(lines.size() - inserts).isEqualTo(3_000 + 300);
    assertThat(lines).filteredOn(e -> e.value().contains("\"deleted\":true")).hasSize(300);
  }

  @Test
  void theExpectedTablesEqualAReplayOfTheJson() throws IOException {
    List<Event> events = new ArrayList<>();
    Workload workload = Workload.load(SCALE, events::add);
    for (int i = 0; i < 2_000; i++) {
      events.add(workload.nextChange());
    }
    Map<String, Map<String, Object>> parts = replay(events, Event.PARTS);
    Collection<Map<String, Object>> lines = replay(events, Event.LINE_ITEMS).values();
    lines.removeIf(line -> (Boolean) line.get("deleted"));
    for (Map<String, Object> line : lines) {
      Map<String, Object> part = parts.get("{\"partkey\":" + line.get("partkey") + "}");
      List.of("name", "brand", "type").forEach(name -> line.put("part_" + name, part.get(name)));
      line.replaceAll(
          (name, value) -> name.endsWith("date") ? LocalDate.parse((String) value) : value);
      line.put(
          "line_total",
          ((BigDecimal) line.get("extendedprice"))
              .multiply(ONE.subtract((BigDecimal) line.get("discount")))
              .multiply(ONE.add((BigDecimal) line.get("tax"))));
    }

    Expected expected = workload.expected();
    assertThat(expected.records().get(Event.PARTS) + expected.records().get(Event.LINE_ITEMS))
        .isEqualTo(events.size());
    assertSame(expected, Output.PARTS, parts.values());
    assertSame(expected, Output.LINE_ITEMS, lines);
    assertSame(expected, Output.SALES, lines);
  }

  private static Map<String, Map<String, Object>> replay(List<Event> events, String topic)
      throws IOException {
    Map<String, Map<String, Object>> rows = new HashMap<>();
    for (Event event : events) {
      if (event.topic().equals(topic)) {
        rows.merge(
            event.key(),
            JSON.readValue(event.value(), new TypeReference<Map<String, Object>>() {}),
            (old, next) -> (Long) next.get("seq") > (Long) old.get("seq") ? next : old);
      }
    }
    return rows;
  }

  private static void assertSame(
      Expected expected, Output table, Collection<Map<String, Object>> rows) {
    Checksum checksum = new Checksum(table);
    rows.forEach(row -> checksum.add(table.columns().stream().map(row::get).toList()));
    assertThat(checksum.differenceFrom(expected.checksum(table))).isEmpty();
  }
}
