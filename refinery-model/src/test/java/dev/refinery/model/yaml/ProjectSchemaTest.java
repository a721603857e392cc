package dev.refinery.model.yaml;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import com.networknt.schema.JsonSchema;
import com.networknt.schema.JsonSchemaFactory;
import com.networknt.schema.SpecVersion;
import dev.refinery.model.Project;
import dev.refinery.model.ProjectSchema;
import dev.refinery.model.RefineryException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Holds the JSON Schema to the reader. At each place of the schema it writes nonsense, and the
 * reader's complaint then lists the keys or the words that it takes there, if it has any.
 */
class ProjectSchemaTest {
  private static final Path HOME = Path.of(System.getProperty("refinery.home"));
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final JsonSchema SCHEMA =
      JsonSchemaFactory.getInstance(SpecVersion.VersionFlag.V7).getSchema(ProjectSchema.text());
  private static final String NONSENSE = "qqqqqqqqqqqq";
  private static final String NAME = "a";
  private static final Pattern KEYS =
      Pattern.compile("unknown key \"" + NONSENSE + "\".* The keys are (.*)\\.");
  private static final Pattern WORDS =
      Pattern.compile("must be ([\\w-]+(?: or [\\w-]+)+), not \"" + NONSENSE + "\"");

  @TempDir Path folder;
  private final Set<String> compared = new HashSet<>();

  @Test
  void hasTheKeysAndWordsThatTheReaderTakesAndNoOthers() throws IOException {
    compare("", SCHEMA.getSchemaNode(), project -> project);

    assertThat(compared)
        .contains(
            "/sources/a/files/redelivery",
            "/sources/a/columns/a/required",
            "/consumers/a/to/escape_formulas",
            "/consumers/a/tables/a/expect/a/on_fail",
            "/profiles/a/flink");
  }

  @Test
  void offersTheTypesThatTheReaderLists() throws IOException {
    List<String> offered = new ArrayList<>();
    for (JsonNode type : SCHEMA.getSchemaNode().at("/definitions/type/examples")) {
      assertThat(complaints(pinned(type.asText()))).doesNotContain("type");
      offered.add(type.asText().replace("10,2", "p,s").replace("<string>", "<type>"));
    }
    assertThat(complaints(pinned(NONSENSE)).replace(" and ", ", "))
        .contains("The types are " + String.join(", ", offered) + ".");
  }

  @Test
  void acceptsTheExamples() throws IOException {
    List<Path> projects = files(HOME.resolve("examples"), Project.FILE);
    assertThat(projects).isNotEmpty();
    for (Path project : projects) {
      assertThat(SCHEMA.validate(yaml(Files.readString(project)))).as("%s", project).isEmpty();
    }
  }

  @Test
  void acceptsThePartsOfProjectsInTheDocs() throws IOException {
    JsonNode ofProject = SCHEMA.getSchemaNode().path("properties");
    JsonNode ofSource = SCHEMA.getSchemaNode().at("/definitions/source/properties");
    List<Path> pages = new ArrayList<>(files(HOME.resolve("docs"), ".md"));
    pages.add(HOME.resolve("README.md"));
    int validated = 0;
    for (Path page : pages) {
      for (String block : found("(?ms)^```yaml\\n(.*?)^```$", Files.readString(page))) {
        JsonNode part = yaml(block);
        ObjectNode project = (ObjectNode) yaml("{name: shop, sources: {a: {}}}");
        // Other blocks are tests, or other programs' files.
        if (keys(part).stream().anyMatch(ofProject::has)) {
          project.setAll((ObjectNode) part);
        } else if (keys(part).stream().anyMatch(ofSource::has)) {
          project.withObject("sources").set(NAME, part);
        } else {
          continue;
        }
        assertThat(SCHEMA.validate(project)).as("%s:%n%s", page, block).isEmpty();
        validated++;
      }
    }
    assertThat(validated).isGreaterThan(10);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "sources: {a: {orderby: x}}",
        "sources: {a: {format: yaml}}",
        "sources: {a-b: {}}",
        "sources: {a: {files: {skip: 1}}}",
        "sources: {a: {retain: {raw: 3}}}",
        "sources: {a: {}}, consumers: {m: {to: [{type: kafka, url: x}], tables: {t: {}}}}"
      })
  void refusesWhatTheReaderDoes(String rest) throws IOException {
    JsonNode project = yaml("{name: shop, " + rest + "}");

    assertThat(SCHEMA.validate(project)).isNotEmpty();
    assertThat(complaints(project)).isNotEmpty();
  }

  /** {@code around} makes a project with a value at that place. */
  private void compare(String path, JsonNode schema, UnaryOperator<JsonNode> around)
      throws IOException {
    compared.add(path);
    List<JsonNode> forms = forms(schema).toList();
    Set<String> words = new HashSet<>();
    for (JsonNode form : forms) {
      form.path("enum").forEach(word -> words.add(word.asText()));
      form.at("/properties/type")
          .path("const")
          .asOptional()
          .ifPresent(it -> words.add(it.asText()));
      if (form.path("type").asText().equals("boolean")) {
        words.addAll(List.of("true", "false"));
      }
    }
    assertThat(listed(WORDS, " or ", around.apply(TextNode.valueOf(NONSENSE))))
        .as("The words at %s", path)
        .isEqualTo(words);

    List<JsonNode> sections = forms.stream().filter(form -> form.has("properties")).toList();
    if (sections.isEmpty()) {
      assertThat(listed(KEYS, ", ", around.apply(JSON.createObjectNode().put(NONSENSE, 1))))
          .as("The keys at %s", path)
          .isEmpty();
    }
    for (JsonNode section : sections) {
      compareSection(path, section, around);
    }
    for (JsonNode form : forms) {
      if (form.path("additionalProperties").isObject()) {
        String name = path.endsWith("/versions") ? "1" : NAME;
        compare(
            path + "/" + name,
            form.path("additionalProperties"),
            value -> around.apply(JSON.createObjectNode().set(name, value)));
      }
    }
  }

  private void compareSection(String path, JsonNode section, UnaryOperator<JsonNode> around)
      throws IOException {
    JsonNode properties = section.path("properties");
    ObjectNode given = JSON.createObjectNode();
    properties.at("/type/const").asOptional().ifPresent(type -> given.set("type", type));
    assertThat(listed(KEYS, ", ", around.apply(given.deepCopy().put(NONSENSE, 1))))
        .as("The keys at %s", path)
        .isEqualTo(keys(properties));
    for (Map.Entry<String, JsonNode> property : properties.properties()) {
      String key = property.getKey();
      assertThat(property.getValue().path("description").asText())
          .as("%s/%s", path, key)
          .isNotBlank();
      if (!given.has(key)) {
        compare(
            path + "/" + key,
            property.getValue(),
            value -> around.apply(given.deepCopy().set(key, value)));
      }
    }
  }

  /** All that a value may be. The reader takes one value for a list, so lists add nothing. */
  private static Stream<JsonNode> forms(JsonNode schema) {
    if (schema.has("$ref")) {
      return forms(SCHEMA.getSchemaNode().at(schema.path("$ref").asText().substring(1)));
    }
    JsonNode choices = schema.has("anyOf") ? schema.path("anyOf") : schema.path("allOf");
    return choices.isArray()
        ? choices.valueStream().flatMap(ProjectSchemaTest::forms)
        : Stream.of(schema);
  }

  private Set<String> listed(Pattern list, String separator, JsonNode project) throws IOException {
    return found(list.pattern(), complaints(project)).stream()
        .flatMap(items -> Stream.of(items.split(separator, -1)))
        .collect(toSet());
  }

  /** The project has the profile and the consumer that other parts of it may name. */
  private String complaints(JsonNode project) throws IOException {
    if (project instanceof ObjectNode root) {
      root.putIfAbsent("consumers", yaml("{a: {tables: {b: {sql: SELECT 1}}}}"));
    }
    Files.writeString(folder.resolve(Project.FILE), project.toString());
    String profile = project.path("profiles").has(NAME) ? NAME : null;
    RefineryException error =
        catchThrowableOfType(
            RefineryException.class, () -> ProjectReader.read(folder, Map.of(), profile));
    return error == null ? "" : error.getMessage();
  }

  private static JsonNode pinned(String type) throws IOException {
    return yaml("{name: shop, sources: {a: {columns: {a: '%s'}}}}".formatted(type));
  }

  private static Set<String> keys(JsonNode mapping) {
    return mapping.propertyStream().map(Map.Entry::getKey).collect(toSet());
  }

  private static List<String> found(String pattern, String text) {
    return Pattern.compile(pattern).matcher(text).results().map(match -> match.group(1)).toList();
  }

  private static JsonNode yaml(String text) throws IOException {
    return new YAMLMapper().readTree(text);
  }

  private static List<Path> files(Path folder, String ending) throws IOException {
    try (Stream<Path> paths = Files.walk(folder, 2)) {
      return paths.filter(path -> path.toString().endsWith(ending)).toList();
    }
  }
}
