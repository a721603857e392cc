package dev.refinery.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProjectLockTest {
  @Test
  void aRefusalInThisProcessLeavesTheLockHeld(@TempDir Path folder) throws IOException {
    String busy = "Another refinery run (pid " + ProcessHandle.current().pid() + ")";
    try (ProjectLock lock = ProjectLock.acquire(folder)) {
      assertThatThrownBy(() -> ProjectLock.acquire(folder)).hasMessageStartingWith(busy);

      Process other = OtherRun.start(folder);
      other.getOutputStream().close();
      assertThat(other.inputReader().readLine()).contains(busy);
    }
    ProjectLock.acquire(folder).close();
  }
}
