package dev.refinery.schemas.registry;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import dev.refinery.model.RefineryException;
import dev.refinery.model.Secrets;
import dev.refinery.schemas.decode.avro.AvroDocuments;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.avro.Schema;
import org.apache.flink.avro.registry.confluent.shaded.io.confluent.kafka.schemaregistry.client.CachedSchemaRegistryClient;
import org.apache.flink.avro.registry.confluent.shaded.io.confluent.kafka.schemaregistry.client.rest.RestService;
import org.apache.flink.avro.registry.confluent.shaded.io.confluent.kafka.schemaregistry.client.rest.entities.SchemaReference;
import org.apache.flink.avro.registry.confluent.shaded.io.confluent.kafka.schemaregistry.client.rest.entities.SchemaString;
import org.apache.flink.avro.registry.confluent.shaded.io.confluent.kafka.schemaregistry.client.rest.exceptions.RestClientException;
import org.jspecify.annotations.Nullable;

/** Confluent's client, as Apache Flink builds it. No other class names it. */
final class ConfluentRegistry implements SchemaRegistry {
  /** A plain 404 is not enough: a wrong path or a proxy gives one too. */
  private static final int SCHEMA_NOT_FOUND = 40403;

  private static final int INCOMPATIBLE = 409;
  private static final String PREFIX = "schema.registry.";
  private static final String TIMEOUT_MILLIS = "10000";

  private static final Pattern USER_INFO = Pattern.compile("(?<=://)([^/]*)@");

  private final RestService rest;
  private final Secrets secrets;

  ConfluentRegistry(Map<String, String> settings) {
    Map<String, String> all = withDefaults(settings);
    secrets = Secrets.in(settings);
    try {
      rest = new RestService(requireNonNull(all.get("url")));
      // This sets up authentication and TLS. Its cache goes unused, as it never asks twice.
      new CachedSchemaRegistryClient(rest, 1, all);
    } catch (RuntimeException e) {
      throw RefineryException.invalid(
          "The profile's `registry` settings cannot be used: "
              + secrets.hideIn(Throwables.getRootCause(e).toString()));
    }
  }

  private static Map<String, String> withDefaults(Map<String, String> settings) {
    Map<String, String> all = new HashMap<>();
    all.put("http.connect.timeout.ms", TIMEOUT_MILLIS);
    all.put("http.read.timeout.ms", TIMEOUT_MILLIS);
    // Left alone, the client takes a certificate for any host name.
    all.put("ssl.endpoint.identification.algorithm", "https");
    settings.forEach((name, value) -> all.put(name.replace(PREFIX, ""), value));
    moveUserInfo(all);
    if (all.containsKey("basic.auth.user.info")) {
      all.putIfAbsent("basic.auth.credentials.source", "USER_INFO");
    } else if (all.containsKey("bearer.auth.token")) {
      all.putIfAbsent("bearer.auth.credentials.source", "STATIC_TOKEN");
    }
    // The client reads its TLS settings only under the prefix.
    Map.copyOf(all).forEach((name, value) -> all.put(PREFIX + name, value));
    return all;
  }

  /** The client repeats its URL in its log and in its errors. */
  private static void moveUserInfo(Map<String, String> all) {
    Matcher userInfo = USER_INFO.matcher(all.getOrDefault("url", ""));
    if (userInfo.find()) {
      if (!all.containsKey("bearer.auth.token")) {
        all.putIfAbsent("basic.auth.user.info", userInfo.group(1));
      }
      all.remove("basic.auth.credentials.source", "URL");
      all.put("url", userInfo.replaceAll(""));
    }
  }

  @Override
  public Optional<String> avroSchema(int id) {
    try {
      SchemaString found = rest.getId(id);
      if (found.getSchemaType() != null && !found.getSchemaType().equals("AVRO")) {
        return Optional.empty();
      }
      String text = requireNonNull(found.getSchemaString(), "the answer holds no schema");
      List<String> parts = new ArrayList<>();
      addReferenced(found.getReferences(), new HashSet<>(), parts);
      return Optional.of(parts.isEmpty() ? text : joined(parts, text));
    } catch (RestClientException e) {
      if (e.getErrorCode() == SCHEMA_NOT_FOUND) {
        return Optional.empty();
      }
      boolean denied = e.getStatus() == 401 || e.getStatus() == 403;
      throw unavailable(id, "HTTP status " + e.getStatus(), denied ? "credentials" : "url", e);
    } catch (IOException | RuntimeException e) {
      throw unavailable(id, cause(e), "settings", e);
    }
  }

  @Override
  public int register(String subject, String schema) {
    try {
      return rest.registerSchema(schema, subject);
    } catch (RestClientException e) {
      throw RefineryException.failed(
          e.getStatus() == INCOMPATIBLE
              ? ("The new schema breaks the compatibility level of the subject %s. Keep the"
                      + " columns as they were; or publish the table under a new name; or, once its"
                      + " subscribers can take the change, set that subject's level to NONE.")
                  .formatted(subject)
              : ("The schema registry refused a schema for %s (HTTP status %d). Check the url and"
                      + " the credentials under the profile's `registry`.")
                  .formatted(subject, e.getStatus()),
          secrets.hideIn(e));
    } catch (IOException | RuntimeException e) {
      throw RefineryException.unavailable(
          "The schema registry did not take a schema for %s (%s). Check that it is up."
              .formatted(subject, cause(e)),
          secrets.hideIn(e));
    }
  }

  private String cause(Exception failure) {
    Throwable root = Throwables.getRootCause(failure);
    String detail = Objects.toString(root.getMessage(), "").lines().findFirst().orElse("");
    return root.getClass().getSimpleName() + ": " + secrets.hideIn(detail);
  }

  /** Each schema comes after those that it refers to. */
  private void addReferenced(
      @Nullable List<SchemaReference> references, Set<String> seen, List<String> parts)
      throws IOException, RestClientException {
    for (SchemaReference reference :
        Objects.requireNonNullElse(references, List.<SchemaReference>of())) {
      if (seen.add(reference.getName())) {
        var version = rest.getVersion(reference.getSubject(), reference.getVersion(), true);
        addReferenced(version.getReferences(), seen, parts);
        parts.add(version.getSchema());
      }
    }
  }

  private static String joined(List<String> referenced, String text) {
    try {
      Schema.Parser parser = AvroDocuments.parser();
      referenced.forEach(parser::parse);
      return parser.parse(text).toString();
    } catch (RuntimeException invalid) {
      // Asking again would not help. The decoder rejects the records of a schema that is not valid.
      return text;
    }
  }

  private RefineryException unavailable(int id, String cause, String suspect, Exception e) {
    return RefineryException.unavailable(
        ("The schema registry did not give the schema %d (%s). The records that need it wait in"
             + " Kafka. Check that the registry is up, and the %s under the profile's `registry`.")
            .formatted(id, cause, suspect),
        secrets.hideIn(e));
  }

  @Override
  public void close() {
    try {
      rest.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
