package dev.refinery.local.registry;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.avro.NameValidator;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** The registry's schemas, subjects and settings. A change is on disk before it is answered. */
final class Subjects {
  /** The subject whose level holds for those without one of their own. */
  static final String ALL = "";

  private static final ObjectMapper JSON = new ObjectMapper();

  record Reference(String name, String subject, int version) {}

  record Definition(String schema, List<Reference> references) {}

  record Version(String subject, int version, int id, boolean deleted) {}

  /** A schema's id is its position, from 1. None is ever removed, so no id is given out twice. */
  record Contents(
      List<Definition> schemas, List<Version> versions, Map<String, Compatibility> levels) {}

  private final Path file;
  private final Map<Definition, Schema> parsed = new HashMap<>();
  private Contents contents;

  Subjects(Path file) throws IOException {
    this.file = file;
    contents =
        Files.exists(file)
            ? JSON.readValue(file.toFile(), Contents.class)
            : new Contents(List.of(), List.of(), Map.of());
  }

  Definition schema(int id) {
    if (id < 1 || id > contents.schemas().size()) {
      throw new ApiError(ApiError.NO_SCHEMA, "There is no schema with that id.");
    }
    return contents.schemas().get(id - 1);
  }

  Stream<Version> all(boolean deletedToo) {
    return contents.versions().stream().filter(version -> deletedToo || !version.deleted());
  }

  /** From the oldest on; empty for a subject that does not exist. */
  List<Version> of(String subject, boolean deletedToo) {
    return all(deletedToo).filter(version -> version.subject().equals(subject)).toList();
  }

  Optional<Version> find(String subject, Definition definition) {
    Predicate<Definition> same = sameAs(definition);
    return of(subject, false).stream().filter(each -> same.test(schema(each.id()))).findFirst();
  }

  /** Returns the id, which is the same for one schema under any subject. */
  int register(String subject, Definition definition) {
    Optional<Version> present = find(subject, definition);
    if (present.isPresent()) {
      return present.get().id();
    }
    List<String> objections = objections(subject, definition, of(subject, false));
    if (!objections.isEmpty()) {
      throw new ApiError(
          ApiError.INCOMPATIBLE,
          "The schema is incompatible with %s, which is %s: %s"
              .formatted(subject, level(subject), String.join("; ", objections)));
    }
    List<Definition> schemas = new ArrayList<>(contents.schemas());
    int id = 1 + (int) schemas.stream().takeWhile(sameAs(definition).negate()).count();
    if (id > schemas.size()) {
      schemas.add(definition);
    }
    List<Version> versions = new ArrayList<>(contents.versions());
    versions.add(new Version(subject, of(subject, true).size() + 1, id, false));
    save(new Contents(schemas, versions, contents.levels()));
    return id;
  }

  List<String> objections(String subject, Definition definition, List<Version> earlier) {
    return level(subject)
        .objections(
            parse(definition), earlier.stream().map(each -> parse(schema(each.id()))).toList());
  }

  /** Their ids stay valid, as records may name them. */
  void delete(List<Version> deleted) {
    List<Version> versions = new ArrayList<>(contents.versions());
    versions.replaceAll(
        each ->
            deleted.contains(each)
                ? new Version(each.subject(), each.version(), each.id(), true)
                : each);
    save(new Contents(contents.schemas(), versions, contents.levels()));
  }

  boolean hasLevel(String subject) {
    return contents.levels().containsKey(subject);
  }

  Compatibility level(String subject) {
    Map<String, Compatibility> levels = contents.levels();
    return levels.getOrDefault(subject, levels.getOrDefault(ALL, Compatibility.NONE));
  }

  void setLevel(String subject, @Nullable Compatibility level) {
    Map<String, Compatibility> levels = new TreeMap<>(contents.levels());
    levels.compute(subject, (name, before) -> level);
    save(new Contents(contents.schemas(), contents.versions(), levels));
  }

  /** Layout aside. As text, since Avro's own equality passes over documentation and aliases. */
  private Predicate<Definition> sameAs(Definition definition) {
    String text = parse(definition).toString();
    return other ->
        other.references().equals(definition.references()) && parse(other).toString().equals(text);
  }

  /** Keeps only registered schemas, as there is no end to those that clients may ask about. */
  private Schema parse(Definition definition) {
    Schema known = parsed.get(definition);
    if (known != null) {
      return known;
    }
    try {
      Schema schema =
          parse(
              definition,
              new Schema.Parser(NameValidator.UTF_VALIDATOR).setValidateDefaults(false),
              new HashSet<>());
      if (contents.schemas().contains(definition)) {
        parsed.put(definition, schema);
      }
      return schema;
    } catch (RuntimeException e) {
      // Avro's parser has no one exception for a bad schema.
      throw new ApiError(ApiError.INVALID_SCHEMA, "Not a valid Avro schema: " + e.getMessage());
    }
  }

  private Schema parse(Definition definition, Schema.Parser parser, Set<String> seen) {
    for (Reference reference : definition.references()) {
      Version version =
          of(reference.subject(), true).stream()
              .filter(each -> each.version() == reference.version())
              .findFirst()
              .orElseThrow(
                  () -> new IllegalArgumentException("nothing is registered as " + reference));
      if (seen.add(reference.name())) {
        parse(schema(version.id()), parser, seen);
      }
    }
    return parser.parse(definition.schema());
  }

  private void save(Contents next) {
    Path written = file.resolveSibling(file.getFileName() + ".new");
    try {
      Files.write(written, JSON.writeValueAsBytes(next));
      sync(written);
      Files.move(written, file, StandardCopyOption.ATOMIC_MOVE);
      sync(file.resolveSibling("."));
    } catch (IOException e) {
      throw new ApiError(ApiError.STORAGE, "Cannot write " + file + ": " + e);
    }
    contents = next;
  }

  private static void sync(Path path) throws IOException {
    try (FileChannel channel = FileChannel.open(path)) {
      channel.force(true);
    }
  }
}
