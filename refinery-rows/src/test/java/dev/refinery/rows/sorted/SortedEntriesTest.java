package dev.refinery.rows.sorted;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.primitives.Ints;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SortedEntriesTest {
  private static final int KEYS = 6000;

  private final Map<Long, byte[]> pages = new HashMap<>();
  private int reads;

  private final PageStore store =
      new PageStore() {
        @Override
        public byte[] get(long id) {
          reads++;
          return pages.get(id);
        }

        @Override
        public void put(long id, byte @Nullable [] page) {
          pages.compute(id, (same, before) -> page);
        }
      };

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void equalsASortedMapAsItGrowsAndEmpties(boolean paged) throws IOException {
    Random random = new Random(1);
    TreeMap<Integer, Long> expected = new TreeMap<>();
    SortedEntries entries = new SortedEntries(paged ? store : null);
    for (int round = 0; round < 30 || !expected.isEmpty(); round++) {
      for (int change = 0; change < 500; change++) {
        int key = random.nextInt(KEYS);
        Map.Entry<Integer, Long> next = expected.ceilingEntry(round < 30 ? key : 0);
        if (next != null && (round >= 30 || random.nextInt(4) == 0)) {
          entries.add(entry(next.getKey(), -next.getValue()));
          expected.remove(next.getKey());
        } else if (round < 30) {
          entries.add(entry(key, 2));
          expected.merge(key, 2L, Long::sum);
        }
      }
      entries = stored(entries, paged ? store : null);
      compare(entries, expected, random.nextInt(KEYS));
    }
    assertThat(pages).isEmpty();
  }

  @Test
  void aLookUpReadsOnlyThePagesOnItsWay() throws IOException {
    SortedEntries entries = new SortedEntries(store);
    for (int key = 0; key < 100_000; key++) {
      entries.add(entry(key, 1));
    }
    entries = stored(entries, store);
    reads = 0;

    assertThat(entries.nextReaching(0, Ints.toByteArray(77_777)))
        .isEqualTo(
            IntStream.range(0, 100_000)
                .filter(key -> end(key) >= 77_777)
                .findFirst()
                .orElseThrow());
    assertThat(reads).isLessThanOrEqualTo(3);
  }

  private static void compare(SortedEntries entries, TreeMap<Integer, Long> expected, int key) {
    List<Integer> positions =
        expected.entrySet().stream()
            .flatMap(
                each -> Collections.nCopies(each.getValue().intValue(), each.getKey()).stream())
            .toList();
    assertThat(
            LongStream.range(0, entries.size())
                .mapToObj(i -> Ints.fromByteArray(entries.at(i).key()))
                .toList())
        .isEqualTo(positions);
    assertThat(entries.positionOf(Ints.toByteArray(key)))
        .isEqualTo(positions.stream().filter(each -> each < key).count());
    assertThat(entries.positionAfter(Arrays.copyOf(Ints.toByteArray(key), 3)))
        .isEqualTo(positions.stream().filter(each -> each <= (key | 0xff)).count());
    assertThat(entries.nextReaching(0, Ints.toByteArray(key)))
        .isEqualTo(positions.stream().takeWhile(each -> end(each) < key).count());
  }

  private static int end(int key) {
    return key + key % 7 * 10;
  }

  private static Entry entry(int key, long copies) {
    return new Entry(Ints.toByteArray(key), copies, Entry.NOTHING, Ints.toByteArray(end(key)));
  }

  private static SortedEntries stored(SortedEntries entries, @Nullable PageStore store)
      throws IOException {
    DataOutputSerializer out = new DataOutputSerializer(Long.SIZE);
    entries.write(out);
    SortedEntries again = new SortedEntries(store);
    again.read(new DataInputDeserializer(out.getCopyOfBuffer()));
    return again;
  }
}
