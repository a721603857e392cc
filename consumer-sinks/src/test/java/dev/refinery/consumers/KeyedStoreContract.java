package dev.refinery.consumers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.refinery.lake.Commit;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What holds for a topic and for Redis. */
public abstract class KeyedStoreContract {
  protected Shop shop;

  protected abstract Destinations delivery();

  /** The rows of {@code sales} that a reader finds, by column and without the nulls. */
  protected abstract List<Map<String, String>> rows();

  /** Removes all that the store holds. */
  protected abstract void empty() throws Exception;

  @BeforeEach
  protected void open(@TempDir Path temporary) throws IOException {
    shop = new Shop(temporary);
  }

  @AfterEach
  protected void close() throws Exception {
    shop.close();
    empty();
  }

  @Test
  protected void followsRandomChangesWithNullsAndSeparatorsInTheKey() {
    Shop.Rows sales = shop.table("sales", "a STRING, b STRING, n INT", "a", "b");
    List<String> parts = Arrays.asList(null, "", "%null", ":", "%3A");
    Map<List<String>, Integer> expected = new HashMap<>();
    Random random = new Random(11);
    for (int round = 0; round < 8; round++) {
      for (int change = 0; change < 20; change++) {
        String a = parts.get(random.nextInt(parts.size()));
        String b = parts.get(random.nextInt(parts.size()));
        Integer old = expected.remove(Arrays.asList(a, b));
        if (old != null) {
          sales.remove(a, b, old);
        }
        if (random.nextInt(4) > 0) {
          expected.put(Arrays.asList(a, b), round);
          sales.add(a, b, round);
        }
      }
      Commit commit = shop.commit();
      if (round == 6) {
        sales.expireHistory();
      }
      if (round % 3 != 2) {
        delivery().run(shop.lake, commit);
        assertThat(rows())
            .map(row -> tuple(row.get("a"), row.get("b"), row.get("n")))
            .containsExactlyInAnyOrderElementsOf(
                expected.entrySet().stream()
                    .map(
                        row -> tuple(row.getKey().get(0), row.getKey().get(1), "" + row.getValue()))
                    .toList());
      }
      assertThat(differences(commit)).isEmpty();
    }
  }

  @Test
  protected void followsNewRowsColumnsTypesAndKeysAndALostStore() throws Exception {
    sales().add(1, "a").add(2, "b");
    assertThat(differences(shop.commit())).singleElement().asString().contains("sales is missing");
    deliver();

    shop.epoch = "other rows";
    sales().add(2, "b").add(3, "c");
    deliver();
    assertThat(rows()).containsExactlyInAnyOrder(sale(2, "b"), sale(3, "c"));

    shop.epoch = "other types";
    Shop.Rows sales = shop.table("sales", "id BIGINT, n INT", "id").add(2L, 7).add(4L, 8);
    deliver();
    assertThat(rows())
        .containsExactlyInAnyOrder(Map.of("id", "2", "n", "7"), Map.of("id", "4", "n", "8"));

    sales.key = List.of("n");
    deliver();
    sales.add(2L, 9);
    deliver();
    assertThat(rows()).extracting("n").containsExactlyInAnyOrder("7", "8", "9");

    empty();
    Commit last = deliver();
    assertThat(rows()).extracting("n").containsExactlyInAnyOrder("7", "8", "9");
    assertThat(differences(last)).isEmpty();
  }

  @Test
  protected void followsAnIdleTableWhoseSnapshotAnotherEngineHasExpired() {
    Shop.Rows sales = sales().add(1, "a");
    deliver();
    sales.maintainAsAnotherEngine();
    assertThat(differences(deliver())).isEmpty();

    sales.remove(1, "a").add(2, "b");
    deliver();
    assertThat(rows()).containsExactly(sale(2, "b"));
  }

  @Test
  protected void neverGoesBackWithinAnEpoch() {
    Shop.Rows sales = sales().add(1, "a");
    Commit first = shop.commit();
    sales.add(2, "b");
    deliver();
    delivery().run(shop.lake, first);
    assertThat(rows()).hasSize(2);
  }

  protected Commit deliver() {
    Commit commit = shop.commit();
    delivery().run(shop.lake, commit);
    return commit;
  }

  protected Shop.Rows sales() {
    return shop.table("sales", "id INT, item STRING", "id");
  }

  /** One row, whose key is 1. */
  protected void salesOfEveryType() {
    TimestampData time = TimestampData.fromInstant(Instant.parse("1969-07-20T20:17:40.000001Z"));
    shop.table(
            "sales",
            """
            id INT, big BIGINT, yes BOOLEAN, f FLOAT, d DOUBLE, `unit price` DECIMAL(20,2),
            unit_price STRING, `1é` BYTES, due DATE, opens TIME(3), wall TIMESTAMP(6),
            sold TIMESTAMP_LTZ(6), tags ARRAY<ROW<`a.b` INT>>, stock MAP<STRING, INT>,
            sizes MAP<INT, STRING>, nothing STRING
            """,
            "id")
        .add(
            1,
            Long.MIN_VALUE,
            true,
            0.1f,
            Double.NaN,
            DecimalData.fromBigDecimal(new BigDecimal("-1.50"), 20, 2),
            "Zoë",
            new byte[] {0, -1},
            -1,
            3_600_001,
            time,
            time,
            new GenericArrayData(new Object[] {GenericRowData.of(5), null}),
            new GenericMapData(Map.of(StringData.fromString("x"), 2)),
            new GenericMapData(Map.of(3, StringData.fromString("L"))),
            null);
  }

  protected static Map<String, String> sale(int id, String item) {
    return Map.of("id", Integer.toString(id), "item", item);
  }

  protected List<String> differences(Commit commit) {
    return delivery().differences(shop.lake, commit);
  }
}
