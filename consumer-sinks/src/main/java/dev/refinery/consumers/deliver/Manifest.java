package dev.refinery.consumers.deliver;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import dev.refinery.model.RefineryException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * An export's {@code manifest.json}.
 *
 * @param snapshotId text, because many JSON readers round a 64-bit number
 * @param superseded files that a reader may still be using, each with the time it was replaced
 */
record Manifest(
    List<String> files,
    String project,
    String consumer,
    long commitId,
    String epoch,
    String snapshotId,
    long rowCount,
    List<Column> columns,
    boolean escapeFormulas,
    Map<String, String> superseded) {

  static final String FILE = "manifest.json";

  private static final String DRAFT = ".refinery-manifest";
  private static final ObjectMapper JSON =
      new ObjectMapper()
          .setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .enable(DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES)
          .enable(DeserializationFeature.FAIL_ON_NULL_CREATOR_PROPERTIES);

  record Column(String name, String type) {}

  /** Refuses a manifest that is not this owner's. */
  static Optional<Manifest> read(Path folder, Owner owner) throws IOException {
    Path file = folder.resolve(FILE);
    if (!Files.exists(file)) {
      return Optional.empty();
    }
    String problem;
    try {
      Manifest manifest = JSON.readValue(Files.readAllBytes(file), Manifest.class);
      Owner writer = new Owner(manifest.project(), manifest.consumer());
      if (writer.equals(owner)) {
        return Optional.of(manifest);
      }
      problem = "belongs to " + writer;
    } catch (JsonProcessingException e) {
      problem = "is damaged, or was not written by Refinery";
    }
    throw RefineryException.failed(
        "%s %s. Remove it, or set another \"path\".".formatted(file, problem));
  }

  long snapshot() {
    return Long.parseLong(snapshotId);
  }

  Optional<String> missingFile(Path folder) {
    return files.stream().filter(file -> !Files.exists(folder.resolve(file))).findFirst();
  }

  /** Replaces the folder's manifest in one step. */
  void write(Path folder) throws IOException {
    Path draft = folder.resolve(DRAFT);
    Files.writeString(draft, JSON.writerWithDefaultPrettyPrinter().writeValueAsString(this) + "\n");
    // Without this, a power cut could leave a manifest that names half a file.
    for (String file : Stream.concat(files.stream(), Stream.of(DRAFT)).toList()) {
      try (FileChannel channel = FileChannel.open(folder.resolve(file), StandardOpenOption.WRITE)) {
        channel.force(true);
      }
    }
    Files.move(draft, folder.resolve(FILE), StandardCopyOption.ATOMIC_MOVE);
  }
}
