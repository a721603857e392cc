package dev.refinery.supervisor.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Ticker;
import dev.refinery.model.Secrets;
import dev.refinery.workspace.RunEvent;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class LogListenerTest {
  private final List<String> lines = new ArrayList<>();
  private final List<String> warnings = new ArrayList<>();
  private long second;
  private final LogListener listener =
      new LogListener(
          lines::add,
          warnings::add,
          new Secrets(List.of("hunter2")),
          new Ticker() {
            @Override
            public long read() {
              return TimeUnit.SECONDS.toNanos(second);
            }
          });

  @Test
  void noEventShowsASecret() {
    listener.notice("one\ntwo hunter2");
    listener.on(new RunEvent.Retry("hunter2 was refused.", Duration.ofSeconds(3)));
    listener.on(new RunEvent.Address("Kafka is at hunter2"));
    second = 10;
    listener.activity("Waiting for hunter2");
    listener.failure("It stopped", new RuntimeException(new IllegalStateException("hunter2")));

    assertThat(lines)
        .containsExactly(
            "one",
            "two <hidden>",
            "<hidden> was refused. Trying again in 3 s.",
            "Kafka is at <hidden>",
            "Waiting for <hidden>");
    assertThat(warnings)
        .singleElement()
        .asString()
        .startsWith("It stopped: ")
        .contains("Caused by: java.lang.IllegalStateException: <hidden>")
        .doesNotContain("hunter2");
  }

  @Test
  void progressIsLoggedOnlyAfterASilence() {
    for (second = 0; second <= 12; second++) {
      listener.progress("Phase 1", 100 * second, second / 20.0);
    }

    assertThat(lines)
        .containsExactly(
            "Phase 1: 600 records, 30%, 100 a second, 14 s left",
            "Phase 1: 1,200 records, 60%, 100 a second, 8 s left");
  }
}
