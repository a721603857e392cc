package dev.refinery.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.MoreCollectors;
import dev.refinery.local.EmbeddedKafka;
import java.nio.file.Path;
import java.util.List;

/** A broker that can be stopped or killed, and comes back at the same address. */
final class Broker implements AutoCloseable {
  private final Path folder;
  private final String address;
  private Started current;

  private record Started(EmbeddedKafka kafka, ProcessHandle process) {}

  Broker(Path folder) {
    this.folder = folder;
    current = start(folder);
    address = current.kafka().bootstrapServers();
  }

  private static Started start(Path folder) {
    List<ProcessHandle> others = ProcessHandle.current().children().toList();
    EmbeddedKafka kafka = EmbeddedKafka.start(folder.resolve("kafka"), folder.resolve("kafka.log"));
    return new Started(
        kafka,
        ProcessHandle.current()
            .children()
            .filter(child -> !others.contains(child))
            .collect(MoreCollectors.onlyElement()));
  }

  String address() {
    return address;
  }

  /** Returns once it serves again. */
  void restart(boolean kill) {
    if (kill) {
      current.process().destroyForcibly();
    }
    close();
    current = start(folder);
    assertThat(current.kafka().bootstrapServers()).as("The broker's address").isEqualTo(address);
  }

  @Override
  public void close() {
    current.kafka().close();
  }
}
