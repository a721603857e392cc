package dev.refinery.k8s;

import static java.util.stream.Collectors.joining;

import dev.refinery.model.RefineryException;
import dev.refinery.model.yaml.WrittenValue;
import dev.refinery.model.yaml.WrittenValue.Variable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The project's {@code ${NAME}}s, which pods read from a Secret. Where one is part of a connection,
 * rendering reads the project with a stand-in, so it neither needs the value nor can print it.
 */
final class Variables {
  /** Flink's S3 file system reads these variables in place of its own settings. */
  private static final Map<Pattern, String> S3_KEYS =
      Map.of(
          Pattern.compile("(s3|s3a|fs\\.s3a)\\.access[.-]key"), "AWS_ACCESS_KEY_ID",
          Pattern.compile("(s3|s3a|fs\\.s3a)\\.secret[.-]key"), "AWS_SECRET_ACCESS_KEY",
          Pattern.compile("(s3|s3a|fs\\.s3a)\\.session[.-]token"), "AWS_SESSION_TOKEN");

  /** The address of a session cluster, which says nothing of these. */
  private static final Set<String> SESSION_KEYS = Set.of("rest.address", "rest.port");

  /** Flink's settings that are known to be no secrets, so that a variable's value may be shown. */
  private static final Pattern PLAIN_KEYS =
      Pattern.compile(
          "(execution|state|parallelism|table|jobmanager|taskmanager|heartbeat)\\..*"
              + "|high-availability\\.storageDir|(s3|s3a|fs\\.s3a)\\.(endpoint.*|path.style.access)");

  /** A key of the Secret. */
  record Reference(String key, boolean optional) {}

  private final List<WrittenValue> values;
  private final Map<String, String> known;

  Variables(List<WrittenValue> values, Map<String, String> environment) {
    this.values = values;
    known = new HashMap<>(environment);
    List<String> names = names().toList();
    for (String name : names) {
      if (uses(name).allMatch(Variables::mayStandIn)) {
        // A number fits a host, a port and a password alike.
        known.put(name, scheme(name) + (names.indexOf(name) + 1));
      }
    }
  }

  /** Whether a setting of {@code flink} goes into the resources. */
  static boolean isRendered(String key) {
    return !SESSION_KEYS.contains(key) && awsName(key).isEmpty();
  }

  /** To read the project with. */
  Map<String, String> environment() {
    return known;
  }

  void requireNoSecretShown() {
    List<String> problems = new ArrayList<>();
    for (WrittenValue value : values) {
      whyShown(value)
          .ifPresent(why -> problems.add(value.place() + ": \"" + value.key() + "\" " + why));
    }
    if (!problems.isEmpty()) {
      throw RefineryException.invalid(problems.stream().distinct().collect(joining("\n")));
    }
  }

  private Optional<String> whyShown(WrittenValue value) {
    boolean inFlink = value.isUnder("flink");
    if (inFlink && awsName(value.key()).isPresent()) {
      return value.isOneVariable() && !value.spellsSecret()
          ? Optional.empty()
          : Optional.of("must be one \"${NAME}\" with no default, as it comes from the Secret.");
    } else if (inFlink
        && isRendered(value.key())
        && (value.spellsSecret() || (!value.variables().isEmpty() && !isPrinted(value)))) {
      return Optional.of(
          "would be printed, as Flink cannot take this setting from a Secret. If it is no secret,"
              + " write the value itself. Otherwise remove it, and give the pods a variable or"
              + " a file with Flink's kubernetes.env.secretKeyRef or kubernetes.secrets.");
    } else if (value.spellsSecret()) {
      return Optional.of(
          "has a secret, which would be printed with the project file. Write \"${NAME}\", with no"
              + " default, and put NAME in the Secret.");
    }
    return value.variables().stream()
        .map(Variable::name)
        .filter(name -> isPrinted(value) && uses(name).anyMatch(WrittenValue::namesSecret))
        .findFirst()
        .map(name -> "would be printed, but " + name + " is a secret too. Use another variable.");
  }

  /** By the name that it has in a pod, each variable that comes from the Secret. */
  SortedMap<String, Reference> references() {
    SortedMap<String, Reference> references = new TreeMap<>();
    names()
        .filter(name -> !describesResources(name))
        .forEach(name -> references.put(name, reference(name)));
    for (WrittenValue value : values) {
      Optional<String> aws = awsName(value.key()).filter(name -> value.isUnder("flink"));
      if (aws.isPresent()) {
        Reference key = reference(value.variables().get(0).name());
        if (!references.computeIfAbsent(aws.get(), name -> key).equals(key)) {
          throw RefineryException.invalid(
              value.place(),
              "pods get \"%s\" as %s, which the project uses for something else. Rename that."
                  .formatted(value.key(), aws.get()));
        }
      }
    }
    return references;
  }

  /** The variables of {@code kubernetes}, which pods need only to read the file as it was read. */
  SortedMap<String, String> literals() {
    SortedMap<String, String> literals = new TreeMap<>(known);
    literals.keySet().removeIf(name -> !describesResources(name));
    return literals;
  }

  private boolean describesResources(String name) {
    return uses(name).anyMatch(value -> value.isUnder("kubernetes"));
  }

  private Reference reference(String name) {
    return new Reference(
        name,
        uses(name)
            .flatMap(value -> value.variables().stream())
            .noneMatch(use -> use.name().equals(name) && use.fallback() == null));
  }

  private Stream<String> names() {
    return values.stream()
        .flatMap(value -> value.variables().stream())
        .map(Variable::name)
        .distinct();
  }

  private Stream<WrittenValue> uses(String name) {
    return values.stream()
        .filter(value -> value.variables().stream().anyMatch(use -> use.name().equals(name)));
  }

  /** What a stand-in must start with to be valid, where an address starts with it. */
  private String scheme(String name) {
    return uses(name)
        .filter(value -> value.text().matches("(?s)\\$\\{" + name + "[:}].*"))
        .flatMap(
            value ->
                switch (value.key()) {
                  case "path" -> Stream.of("s3://bucket");
                  case "url" ->
                      Stream.of(
                          value.type().toLowerCase(Locale.ROOT).equals("redis")
                              ? "redis://host"
                              : value.isUnder("registry")
                                  ? "http://host"
                                  : "jdbc:postgresql://host");
                  default -> Stream.empty();
                })
        .findFirst()
        .orElse("");
  }

  private static boolean mayStandIn(WrittenValue value) {
    return (value.isConnection() && !isPrinted(value)) || value.key().equals("sql");
  }

  /** Whether the resources show it with its variables filled in. */
  private static boolean isPrinted(WrittenValue value) {
    return value.isUnder("kubernetes")
        || (value.isUnder("flink")
            && PLAIN_KEYS.matcher(value.key()).matches()
            && !value.namesSecret()
            && value.variables().stream().noneMatch(Variable::namesSecret));
  }

  private static Optional<String> awsName(String key) {
    return S3_KEYS.entrySet().stream()
        .filter(entry -> entry.getKey().matcher(key).matches())
        .map(Map.Entry::getValue)
        .findFirst();
  }
}
