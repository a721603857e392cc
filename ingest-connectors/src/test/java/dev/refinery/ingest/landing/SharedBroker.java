package dev.refinery.ingest.landing;

import dev.refinery.local.EmbeddedKafka;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.commons.io.file.PathUtils;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** One broker for all test classes. Each test names a project of its own. */
final class SharedBroker implements BeforeAllCallback {
  private Started started;

  @Override
  public void beforeAll(ExtensionContext context) {
    started =
        context
            .getRoot()
            .getStore(ExtensionContext.Namespace.GLOBAL)
            .getOrComputeIfAbsent(Started.class);
  }

  Map<String, String> properties() {
    return Map.of("bootstrap.servers", started.kafka.bootstrapServers());
  }

  private static final class Started implements AutoCloseable {
    private final Path folder = Files.createTempDirectory("refinery-broker");
    private final EmbeddedKafka kafka = EmbeddedKafka.start(folder, folder.resolve("kafka.log"));

    Started() throws IOException {}

    @Override
    public void close() throws IOException {
      kafka.close();
      PathUtils.deleteDirectory(folder);
    }
  }
}
