package dev.refinery.model.yaml;

import dev.refinery.model.PostgresInput;
import dev.refinery.model.Source;
import dev.refinery.model.stored.KafkaNames;
import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;

/** Reads one entry of {@code sources}. */
final class SourceReader {
  private static final int PARTITIONS_MAX = 10_000;
  private static final double DEFAULT_MAX_REJECTS = 0.1;

  private SourceReader() {}

  static Source read(Setting entry, String project) {
    Section source =
        entry.section(
            FileInputReader.WHERE_KEYS_GO,
            "topic",
            "partitions",
            "format",
            "files",
            "postgres",
            "key",
            "order_by",
            "delete_when",
            "history",
            "columns",
            "evolve",
            "expect",
            "references",
            "max_rejects",
            "partition_by",
            PublishReader.KEY,
            "retain");

    Source.Format format = format(source);
    List<String> key = source.columns("key");
    PostgresInput postgres =
        source
            .get("postgres")
            .map(setting -> PostgresInputReader.read(setting, project, entry.name()))
            .orElse(null);
    boolean history = source.get("history").flatMap(Setting::flag).orElse(false);
    if (history && postgres == null && key.isEmpty()) {
      source.forbid(
          "needs a \"key\": without one, the source already keeps every record.", "history");
    }
    if (postgres != null) {
      source.forbid(
          "does not go with \"postgres\", whose log gives the records and their order.",
          "files",
          "format",
          "order_by",
          "partitions");
    } else if (key.isEmpty()) {
      source.forbid(
          "needs a \"key\": without one, the source is append-only.", "order_by", "delete_when");
    }
    Source read =
        new Source(
            entry.name(),
            source.place("files", "key", "order_by", "columns", "partition_by"),
            source
                .get("topic")
                .flatMap(topic -> topic(topic, project))
                .orElse(KafkaNames.sourceTopic(project, entry.name())),
            source.get("partitions").flatMap(count -> count.integer(1, PARTITIONS_MAX)).orElse(1),
            format,
            source.get("files").map(FileInputReader::read).orElse(null),
            postgres,
            key,
            source.text("order_by").orElse(null),
            source.get("delete_when").flatMap(Setting::sql).orElse(null),
            history,
            PinReader.read(source.entries("columns"), format),
            source.get("evolve").flatMap(Setting::flag).orElse(true),
            IntegrityReader.rules(source),
            IntegrityReader.references(source),
            source.get("max_rejects").flatMap(SourceReader::share).orElse(DEFAULT_MAX_REJECTS),
            PartitionReader.read(source),
            source.get("retain").map(SourceReader::retention).orElse(Source.Retention.DEFAULT));
    if (!source.isSound("format", "files", "postgres", "key", "history", "columns")) {
      entry.doubt(read.name());
      entry.doubt(read.historyName());
    }
    return read;
  }

  private static Source.Format format(Section source) {
    return source
        .get("format")
        .flatMap(value -> value.choice(Source.Format.class))
        .orElse(
            source.get("postgres").isEmpty() ? Source.Format.JSON : Source.Format.DEBEZIUM_JSON);
  }

  private static Source.Retention retention(Setting setting) {
    Section retain = setting.section("staging", "raw");
    return new Source.Retention(
        retain.get("staging").flatMap(Setting::duration).orElse(null),
        retain.get("raw").flatMap(Setting::duration).orElse(null));
  }

  private static Optional<String> topic(Setting setting, String project) {
    Optional<String> topic =
        setting.parsed(
            "a Kafka topic name: up to 249 letters, digits, dots, _ and -",
            text -> Optional.of(text).filter(name -> name.matches("(?!\\.\\.?$)[\\w.-]{1,249}")));
    if (topic.filter(KafkaNames.ledgerTopic(project)::equals).isPresent()) {
      setting.report("this topic lists the files that the project has landed. Choose another.");
    }
    return topic;
  }

  private static Optional<Double> share(Setting setting) {
    return setting.parsed(
        "a share from 0 to 1, or a percentage such as 10%",
        text ->
            Optional.of(text)
                .filter(number -> number.matches("[0-9]{0,9}\\.?[0-9]{1,20} ?%?"))
                .map(number -> new BigDecimal(number.replace("%", "").strip()))
                .map(number -> number.movePointLeft(text.endsWith("%") ? 2 : 0).doubleValue())
                .filter(share -> share <= 1));
  }
}
