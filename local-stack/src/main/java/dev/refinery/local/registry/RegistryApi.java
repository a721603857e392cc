package dev.refinery.local.registry;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.util.RawValue;
import dev.refinery.local.registry.Subjects.Definition;
import dev.refinery.local.registry.Subjects.Reference;
import dev.refinery.local.registry.Subjects.Version;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The part of Confluent's REST API that serializers and everyday calls use. */
final class RegistryApi {
  private final Subjects subjects;

  /**
   * One call.
   *
   * @param flags the query's parameters that are set to true
   */
  record Request(String method, List<String> path, Set<String> flags, JsonNode body) {
    /** The method and the path, with a star for each name or number that the caller chose. */
    String route() {
      StringBuilder route = new StringBuilder(method + " ");
      String previous = "";
      for (String step : path) {
        previous =
            Set.of("ids", "subjects", "versions", "config", "mode").contains(previous) ? "*" : step;
        route.append('/').append(previous);
      }
      return route.toString();
    }

    /** Deleting for good follows deleting, and so has to find what is already deleted. */
    boolean deletedToo() {
      return flags.contains("deleted") || flags.contains("permanent");
    }
  }

  RegistryApi(Subjects subjects) {
    this.subjects = subjects;
  }

  /** Returns what to send as JSON, or throws an {@link ApiError}. */
  synchronized Object answer(Request request) {
    List<String> path = request.path();
    return switch (request.route()) {
      case "GET " -> Map.of();
      case "GET /mode", "GET /mode/*" -> Map.of("mode", "READWRITE");
      case "GET /schemas" -> subjects.all(request.deletedToo()).map(this::describe).toList();
      case "GET /schemas/types" -> List.of("AVRO");
      case "GET /schemas/ids/*" -> describe(subjects.schema(number(path.get(2))));
      case "GET /schemas/ids/*/schema" -> bare(number(path.get(2)));
      case "GET /schemas/ids/*/subjects" -> uses(request).map(Version::subject).distinct().toList();
      case "GET /schemas/ids/*/versions" ->
          uses(request)
              .map(use -> Map.of("subject", use.subject(), "version", use.version()))
              .toList();
      case "GET /subjects" ->
          subjects.all(request.deletedToo()).map(Version::subject).distinct().sorted().toList();
      case "GET /subjects/*/versions" -> numbers(versions(request, 1));
      case "GET /subjects/*/versions/*" -> describe(version(request, 1));
      case "GET /subjects/*/versions/*/schema" -> bare(version(request, 1).id());
      case "POST /subjects/*/versions" ->
          Map.of("id", subjects.register(path.get(1), definition(request.body())));
      case "POST /subjects/*" -> describe(lookUp(request));
      case "DELETE /subjects/*" -> delete(versions(request, 1));
      case "DELETE /subjects/*/versions/*" -> delete(List.of(version(request, 1))).get(0);
      case "POST /compatibility/subjects/*/versions" ->
          check(request, subjects.of(path.get(2), false));
      case "POST /compatibility/subjects/*/versions/*" ->
          check(
              request,
              path.get(4).equals("latest") && subjects.of(path.get(2), false).isEmpty()
                  ? List.of()
                  : List.of(version(request, 2)));
      case "GET /config", "GET /config/*", "DELETE /config", "DELETE /config/*" -> level(request);
      case "PUT /config", "PUT /config/*" -> setLevel(request);
      default ->
          throw new ApiError(
              ApiError.NO_SUCH_PATH, "Refinery's embedded registry has no " + request.route());
    };
  }

  private Stream<Version> uses(Request request) {
    int id = number(request.path().get(2));
    subjects.schema(id);
    return subjects.all(request.deletedToo()).filter(version -> version.id() == id);
  }

  /** The versions of the subject at this position of the path. */
  private List<Version> versions(Request request, int at) {
    String subject = request.path().get(at);
    List<Version> versions = subjects.of(subject, request.deletedToo());
    if (versions.isEmpty()) {
      throw new ApiError(ApiError.NO_SUBJECT, "There is no subject " + subject + ".");
    }
    return versions;
  }

  private Version version(Request request, int at) {
    List<Version> versions = versions(request, at);
    String wanted = request.path().get(at + 2);
    if (wanted.equals("latest") || wanted.equals("-1")) {
      return versions.get(versions.size() - 1);
    }
    if (number(wanted) < 1) {
      throw new ApiError(ApiError.INVALID_VERSION, "A version is a number from 1, or latest.");
    }
    return versions.stream()
        .filter(version -> version.version() == number(wanted))
        .findFirst()
        .orElseThrow(
            () -> new ApiError(ApiError.NO_VERSION, "There is no version " + wanted + "."));
  }

  private Version lookUp(Request request) {
    String subject = versions(request, 1).get(0).subject();
    return subjects
        .find(subject, definition(request.body()))
        .orElseThrow(() -> new ApiError(ApiError.NO_SCHEMA, subject + " has no such schema."));
  }

  private List<Integer> delete(List<Version> versions) {
    subjects.delete(versions);
    return numbers(versions);
  }

  private Object check(Request request, List<Version> against) {
    List<String> objections =
        subjects.objections(request.path().get(2), definition(request.body()), against);
    return request.flags().contains("verbose")
        ? Map.of("is_compatible", objections.isEmpty(), "messages", objections)
        : Map.of("is_compatible", objections.isEmpty());
  }

  private Object level(Request request) {
    String subject = configured(request);
    if (!subject.equals(Subjects.ALL)
        && !subjects.hasLevel(subject)
        && !request.flags().contains("defaultToGlobal")) {
      throw new ApiError(ApiError.NO_LEVEL, subject + " has no compatibility level of its own.");
    }
    Compatibility level = subjects.level(subject);
    if (request.method().equals("DELETE")) {
      subjects.setLevel(subject, null);
    }
    return Map.of("compatibilityLevel", level);
  }

  private Object setLevel(Request request) {
    String name = request.body().path("compatibility").asText();
    List<Compatibility> levels = List.of(Compatibility.values());
    Compatibility level =
        levels.stream()
            .filter(each -> each.name().equalsIgnoreCase(name))
            .findFirst()
            .orElseThrow(
                () ->
                    new ApiError(ApiError.INVALID_LEVEL, "\"compatibility\" is one of " + levels));
    subjects.setLevel(configured(request), level);
    return Map.of("compatibility", level);
  }

  private static String configured(Request request) {
    return request.path().size() > 1 ? request.path().get(1) : Subjects.ALL;
  }

  private static Definition definition(JsonNode body) {
    if (!body.path("schemaType").asText("AVRO").equals("AVRO")
        || !body.path("schema").isTextual()
        || !body.path("ruleSet").isEmpty()) {
      throw new ApiError(
          ApiError.INVALID_SCHEMA,
          "Refinery's embedded registry takes the text of an Avro schema in \"schema\", and no"
              + " rules.");
    }
    List<Reference> references = new ArrayList<>();
    for (JsonNode each : body.path("references")) {
      references.add(
          new Reference(
              each.path("name").asText(),
              each.path("subject").asText(),
              each.path("version").asInt()));
    }
    return new Definition(body.path("schema").asText(), references);
  }

  private static Map<String, Object> describe(Definition definition) {
    return definition.references().isEmpty()
        ? Map.of("schema", definition.schema())
        : Map.of("schema", definition.schema(), "references", definition.references());
  }

  private Map<String, Object> describe(Version version) {
    Map<String, Object> all = new TreeMap<>(describe(subjects.schema(version.id())));
    all.putAll(
        Map.of("subject", version.subject(), "version", version.version(), "id", version.id()));
    return all;
  }

  private RawValue bare(int id) {
    return new RawValue(subjects.schema(id).schema());
  }

  private static List<Integer> numbers(List<Version> versions) {
    return versions.stream().map(Version::version).toList();
  }

  /** 0 for anything that is no id and no version. */
  private static int number(String text) {
    return text.matches("[0-9]{1,9}") ? Integer.parseInt(text) : 0;
  }
}
