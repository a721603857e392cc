package dev.refinery.consumers.destination;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WritesTest {

  @ParameterizedTest
  @ValueSource(ints = {7, 1000})
  void writesEachKeyThatDiffersOnceHoweverFewKeysFitInMemory(int keysMax) {
    Random random = new Random(3);
    List<Map.Entry<Integer, Long>> log = new ArrayList<>();
    Map<Integer, Long> held = new HashMap<>();
    Map<Integer, Long> wanted = new HashMap<>();
    for (int i = 0; i < 400; i++) {
      int key = random.nextInt(200);
      Long value = random.nextInt(4) == 0 ? null : Long.valueOf(random.nextInt(3));
      log.add(new AbstractMap.SimpleEntry<>(key, value));
      held.compute(key, (same, old) -> value);
      wanted.put(50 + random.nextInt(200), (long) random.nextInt(3));
    }
    new Writes<Integer, Long>(Long::longValue, keysMax)
        .between(
            entries -> log.forEach(entry -> entries.accept(entry.getKey(), entry.getValue())),
            wanted::forEach,
            (key, value) -> {
              assertThat(value).isNotEqualTo(held.get(key));
              held.compute(key, (same, old) -> value);
            });
    assertThat(held).isEqualTo(wanted);
  }
}
