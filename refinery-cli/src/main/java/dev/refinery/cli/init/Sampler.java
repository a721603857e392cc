package dev.refinery.cli.init;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.google.common.collect.ImmutableList;
import dev.refinery.ingest.files.SourceFile;
import dev.refinery.ingest.formats.RecordsGuess;
import dev.refinery.model.FileInput.Format;
import dev.refinery.model.RefineryException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Finds the files that a call names, and how each is to be read. */
final class Sampler {
  private static final int RECORDS_MAX = 200;
  private static final ObjectMapper JSON = new ObjectMapper();

  /** Data has these extensions too, though they do not tell its format. */
  private static final Pattern VAGUE = Pattern.compile("(?i)\\.(?:txt|dat|psv|tab)(?:\\.gz)?");

  private final @Nullable String encoding;
  private final @Nullable Integer skip;
  private final BiConsumer<Path, String> leftOut;

  /** {@code leftOut} is told of each file that has no place in the project, and why. */
  Sampler(@Nullable String encoding, @Nullable Integer skip, BiConsumer<Path, String> leftOut) {
    this.encoding = encoding;
    this.skip = skip;
    this.leftOut = leftOut;
  }

  /** In the order of their paths, each once. */
  List<Sample> sample(List<String> arguments) {
    Map<Path, Boolean> named = new TreeMap<>();
    for (String argument : arguments) {
      Path path = Path.of(argument).toAbsolutePath().normalize();
      if (Files.isRegularFile(path)) {
        named.put(path, true);
      } else {
        expand(argument, path).forEach(file -> named.putIfAbsent(file.path(), false));
      }
    }
    List<Sample> samples = new ArrayList<>();
    named.forEach(
        (path, alone) -> {
          try {
            samples.add(sample(new SourceFile(path.toString(), path), alone));
          } catch (RefineryException refused) {
            leftOut.accept(path, String.valueOf(refused.getMessage()));
          }
        });
    return samples;
  }

  private static List<SourceFile> expand(String argument, Path path) {
    boolean folder = Files.isDirectory(path);
    List<SourceFile> files;
    try {
      files =
          folder
              ? ReadSettings.files(path, "**")
              : ReadSettings.files(Path.of("").toAbsolutePath(), argument);
    } catch (RefineryException e) {
      throw e.exitStatus() == 1
          ? e
          : RefineryException.invalid(
              "\"%s\" is no file, folder or valid glob.".formatted(argument));
    }
    if (files.isEmpty()) {
      throw RefineryException.invalid(
          (folder ? "The folder %s has no files." : "No file or folder matches %s.")
              .formatted(argument));
    }
    return files;
  }

  /** A file that was named {@code alone} is meant, whatever its extension. */
  private Sample sample(SourceFile file, boolean alone) {
    Format format = file.format().orElse(null);
    if (format != null) {
      return read(file, format, false);
    }
    String suffix = FileName.ofFile(file.path()).suffix();
    if (alone || VAGUE.matcher(suffix).matches()) {
      for (Format guess :
          List.of(Format.PARQUET, Format.AVRO, Format.JSON, Format.XML, Format.CSV)) {
        Optional<Sample> fitting =
            tryReading(file, guess)
                .filter(it -> it.bad() == 0 && it.columns().size() > (guess == Format.CSV ? 1 : 0));
        if (fitting.isPresent()) {
          return fitting.get();
        }
      }
    }
    if (alone && suffix.toLowerCase(Locale.ROOT).startsWith(".txt")) {
      return read(file, Format.LINES, true);
    }
    throw RefineryException.failed("it is not CSV, TSV, JSON, XML, Avro, Parquet or a log.");
  }

  private Optional<Sample> tryReading(SourceFile file, Format format) {
    try {
      return Optional.of(read(file, format, true));
    } catch (RefineryException another) {
      return Optional.empty();
    }
  }

  private Sample read(SourceFile file, Format format, boolean stated) {
    ReadSettings reading =
        ReadSettings.of(format, stated, encoding, skip)
            .withRecords(
                RecordsGuess.of(file.path(), format, NameHints::isIdentifier)
                    .filter(YamlText::canBeValue)
                    .orElse(null));
    List<Message> records = firstRecords(file, reading);
    if (format != Format.JSON
        || records.isEmpty()
        || !records.stream()
            .map(Message::value)
            .allMatch(it -> it.has("topic") && it.has("offset") && it.has("payload"))) {
      return sampleOf(file, reading, records.stream().map(Message::value).toList());
    }
    List<Message> messages = firstRecords(file, reading.asDump(List.of()));
    List<JsonNode> values =
        messages.stream().map(Message::value).filter(JsonNode::isObject).toList();
    if (values.isEmpty()) {
      return sampleOf(file, reading, records.stream().map(Message::value).toList());
    }
    List<JsonNode> events = values.stream().map(Sampler::unwrapped).toList();
    if (!events.stream().allMatch(it -> it.has("op") && it.has("source"))) {
      return sampleOf(file, reading.asDump(List.of()), values);
    }
    Set<String> tables =
        events.stream()
            .map(it -> it.path("source"))
            .map(it -> it.path("db") + "." + it.path("schema") + "." + it.path("table"))
            .collect(Collectors.toSet());
    List<String> key =
        messages.stream()
            .map(it -> ImmutableList.copyOf(unwrapped(it.key()).fieldNames()))
            .filter(names -> !names.isEmpty() && names.stream().allMatch(YamlText::canBeValue))
            .findFirst()
            .filter(any -> tables.size() == 1)
            .orElse(ImmutableList.of());
    // All events have the same fields, so it is their table that must keep dumps apart.
    return new Sample(file, reading.asDump(key), tables, events.size(), 0);
  }

  private record Message(JsonNode key, JsonNode value) {}

  private static List<Message> firstRecords(SourceFile file, ReadSettings reading) {
    List<Message> records = new ArrayList<>();
    file.read(
        reading.input(file.name()),
        (key, value, landing) -> {
          records.add(new Message(parse(key), parse(landing.unreadable() == null ? value : null)));
          return records.size() < RECORDS_MAX;
        });
    return records;
  }

  private static Sample sampleOf(SourceFile file, ReadSettings reading, List<JsonNode> records) {
    Set<String> columns = new HashSet<>();
    records.forEach(
        it -> it.fieldNames().forEachRemaining(name -> columns.add(name.toLowerCase(Locale.ROOT))));
    int bad = (int) records.stream().filter(record -> !record.isObject()).count();
    return new Sample(file, reading, columns, records.size(), bad);
  }

  private static JsonNode parse(byte @Nullable [] json) {
    try {
      return json == null ? MissingNode.getInstance() : JSON.readTree(json);
    } catch (IOException notJson) {
      return MissingNode.getInstance();
    }
  }

  /** Without the envelope in which Kafka Connect sends a schema. */
  private static JsonNode unwrapped(JsonNode node) {
    return node.has("schema") && node.has("payload") ? node.path("payload") : node;
  }
}
