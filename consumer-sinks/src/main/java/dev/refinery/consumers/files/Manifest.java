package dev.refinery.consumers.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.cfg.EnumFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.refinery.consumers.destination.Owner;
import dev.refinery.model.DestinationSpec.Files.Format;
import dev.refinery.model.DestinationSpec.Files.Mode;
import dev.refinery.model.RefineryException;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.table.types.logical.RowType;
import org.apache.iceberg.io.InputFile;

/**
 * An export's {@code manifest.json}.
 *
 * @param snapshotId text, because many JSON readers round a 64-bit number
 * @param superseded files that a reader may still be using, each with the time it was replaced
 */
record Manifest(
    List<String> files,
    Format format,
    Mode mode,
    String project,
    String consumer,
    long commitId,
    String epoch,
    String snapshotId,
    long rowCount,
    List<Column> columns,
    List<String> key,
    boolean escapeFormulas,
    Map<String, String> superseded) {

  static final String FILE = "manifest.json";

  private static final ObjectMapper JSON =
      JsonMapper.builder()
          .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
          .enable(EnumFeature.WRITE_ENUMS_TO_LOWERCASE)
          .enable(MapperFeature.ACCEPT_CASE_INSENSITIVE_ENUMS)
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .enable(DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES)
          .enable(DeserializationFeature.FAIL_ON_NULL_CREATOR_PROPERTIES)
          .build();

  record Column(String name, String type) {}

  /** What all files of a manifest share, besides their columns. */
  record Settings(Format format, Mode mode, boolean escapeFormulas, List<String> key) {}

  static List<Column> describe(RowType columns) {
    return columns.getFields().stream()
        .map(field -> new Column(field.getName(), field.getType().asSummaryString()))
        .toList();
  }

  /** Refuses a manifest that is not this owner's. */
  static Optional<Manifest> read(ExportFolder folder, Owner owner) throws IOException {
    InputFile file = folder.input(FILE);
    if (!file.exists()) {
      return Optional.empty();
    }
    String problem;
    try (InputStream content = file.newStream()) {
      // A manifest that lacks these lists a CSV snapshot.
      ObjectNode fields = JSON.createObjectNode().put("format", "csv").put("mode", "snapshot");
      fields.putArray("key");
      fields.setAll(JSON.readValue(content.readAllBytes(), ObjectNode.class));
      Manifest manifest = JSON.treeToValue(fields, Manifest.class);
      Owner writer = new Owner(manifest.project(), manifest.consumer());
      if (writer.equals(owner)) {
        return Optional.of(manifest);
      }
      problem = "belongs to " + writer;
    } catch (JsonProcessingException e) {
      problem = "is damaged, or was not written by Refinery";
    }
    throw RefineryException.failed(
        "%s %s. Remove it, or set another \"path\".".formatted(file.location(), problem));
  }

  Settings settings() {
    return new Settings(format, mode, escapeFormulas, key);
  }

  long snapshot() {
    return Long.parseLong(snapshotId);
  }

  Optional<String> missingFile(ExportFolder folder) throws IOException {
    Set<String> present = Set.copyOf(folder.files());
    return files.stream().filter(file -> !present.contains(file)).findFirst();
  }

  /** Replaces the folder's manifest in one step. */
  void write(ExportFolder folder) throws IOException {
    folder.replace(
        FILE,
        (JSON.writerWithDefaultPrettyPrinter().writeValueAsString(this) + "\n").getBytes(UTF_8));
  }
}
