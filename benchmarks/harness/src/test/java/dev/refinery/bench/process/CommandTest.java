package dev.refinery.bench.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CommandTest {
  @TempDir Path folder;

  @Test
  void cpuIsUserPlusSystemTimeInAnyLocale() {
    assertThat(Command.cpuSeconds("2m3.500s 0m4,250s")).isEqualTo(127.75);
  }

  @Test
  void aFailureHasNoTime() {
    Command failing =
        new Command(List.of("sh", "-c", "echo why; exit 3"), Map.of(), folder.resolve("log"));
    assertThatThrownBy(() -> failing.run(Duration.ofMinutes(1)))
        .hasMessageContainingAll("exited with 3", "why");
  }
}
