package dev.refinery.cli.terminal;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Ticker;
import dev.refinery.model.Secrets;
import dev.refinery.workspace.RunEvent;
import java.io.StringWriter;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class TerminalTest {
  private final StringWriter out = new StringWriter();
  private final StringWriter err = new StringWriter();
  private long second;

  private Terminal terminal(boolean interactive) {
    Ticker clock =
        new Ticker() {
          @Override
          public long read() {
            return TimeUnit.SECONDS.toNanos(second);
          }
        };
    return new Terminal(out, err, Map.of(), false, interactive, clock);
  }

  @Test
  void aPipeGetsAPlainLineNowAndThenWithARateThatLeavesOutTheStart() {
    Terminal terminal = terminal(false);
    for (second = 0; second <= 24; second++) {
      long records = Math.min(170_000, 10_000 * Math.max(0, second - 7));
      terminal.progress("Phase 1", records, records / 170_000.0);
    }
    terminal.endProgress();

    assertThat(err.toString().lines())
        .containsExactly(
            "Phase 1: 6 s so far",
            "Phase 1: 50,000 records, 29%, 10,000 a second, 12 s left",
            "Phase 1: 110,000 records, 64%, 10,000 a second, 6 s left",
            "Phase 1: 170,000 records, 100%, finishing");
    assertThat(out.toString()).isEmpty();
  }

  @Test
  void workThatStartsAgainIsTimedAgainAndShortWorkIsNotMentioned() {
    Terminal terminal = terminal(false);
    terminal.progress("Landing orders", 10, 1);
    second = 1000;
    terminal.progress("Landing orders", 0, 0.5);
    assertThat(err.toString()).isEmpty();

    second = 1010;
    terminal.progress("Landing orders", 500, 0.5005);
    terminal.progress("Capturing customers", 1, 0);
    second = 1020;
    terminal.progress("Capturing customers", 201, 0);
    second = 1100;
    terminal.progress("Landing orders", 250_000, 0.625);

    assertThat(err.toString().lines())
        .containsExactly(
            "Landing orders: 500 records, 50%, 50 a second, 2 h 47 min left",
            "Capturing customers: 201 records, 20 a second",
            "Landing orders: 250,000 records, 62%, 2,500 a second, 5 min left");
  }

  @Test
  void anAddressIsAResultAndNoOtherEventShowsASecret() {
    Terminal terminal = terminal(true);
    terminal.hide(new Secrets(List.of("hunter2")));
    terminal.activity("Waiting for hunter2");
    terminal.on(new RunEvent.Address("Kafka is at 127.0.0.1:9092"));
    terminal.on(new RunEvent.Retry("hunter2 was refused.", Duration.ofSeconds(3)));
    terminal.failure("Only for the log", new IllegalStateException());

    assertThat(out.toString()).isEqualTo("Kafka is at 127.0.0.1:9092\n");
    assertThat(err.toString())
        .contains("Waiting for <hidden>")
        .endsWith("<hidden> was refused. Trying again in 3 s.\n");
  }

  @Test
  void aTerminalHasOneLineThatIsClearedBeforeAMessage() {
    Terminal terminal = terminal(true);
    terminal.progress("Verifying", 1, 0.25);
    terminal.progress("Verifying", 2, 0.5);
    second = 1;
    terminal.progress("Verifying", 3, 0.75);
    terminal.say("Done");
    terminal.endProgress();

    assertThat(err.toString().replace("\r\033[K", "|").replaceAll("\033\\[\\?7[hl]", ""))
        .isEqualTo("|Verifying: 1 record, 25%|Verifying: 3 records, 75%|Done\n");
  }
}
