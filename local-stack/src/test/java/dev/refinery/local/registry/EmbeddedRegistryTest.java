package dev.refinery.local.registry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** JSON is written with single quotes. */
class EmbeddedRegistryTest {
  private static final String INT = "{'schema':'\\'int\\''}";
  private static final String LONG = "{'schema':'\\'long\\''}";

  private final HttpClient client = HttpClient.newHttpClient();
  @TempDir Path folder;
  private EmbeddedRegistry registry;

  @BeforeEach
  void start() {
    registry = EmbeddedRegistry.start(folder);
  }

  @AfterEach
  void stop() {
    registry.close();
  }

  private String call(String method, String path, String body, String type) throws Exception {
    HttpResponse<String> response =
        client.send(
            HttpRequest.newBuilder(URI.create(registry.url() + path))
                .header("Content-Type", type)
                .method(method, HttpRequest.BodyPublishers.ofString(body.replace('\'', '"')))
                .build(),
            HttpResponse.BodyHandlers.ofString());
    return response.statusCode() == 200
        ? response.body().replace('"', '\'')
        : response.statusCode()
            + "/"
            + new ObjectMapper().readTree(response.body()).get("error_code");
  }

  private String call(String method, String path, String body) throws Exception {
    return call(method, path, body, "application/vnd.schemaregistry.v1+json");
  }

  private String get(String path) throws Exception {
    return call("GET", path, "");
  }

  @Test
  void keepsIdsVersionsAndItsAddressAcrossRestarts() throws Exception {
    assertThat(call("POST", "/subjects/a%2Fb/versions", INT)).isEqualTo("{'id':1}");
    assertThat(call("POST", "/subjects/a%2Fb/versions", LONG)).isEqualTo("{'id':2}");
    String url = registry.url();
    registry.close();
    registry = EmbeddedRegistry.start(folder);

    assertThat(registry.url()).isEqualTo(url).startsWith("http://127.0.0.1:");
    assertThat(call("POST", "/subjects/a%2Fb/versions", "{'schema':' {\\'type\\': \\'int\\'}'}"))
        .isEqualTo("{'id':1}");
    assertThat(call("POST", "/subjects/versions/versions", LONG)).isEqualTo("{'id':2}");
    assertThat(get("/subjects")).isEqualTo("['a/b','versions']");
    assertThat(get("/subjects/a%2Fb/versions")).isEqualTo("[1,2]");
    assertThat(get("/subjects/a%2Fb/versions/latest"))
        .isEqualTo("{'id':2,'schema':'\\'long\\'','subject':'a/b','version':2}")
        .isEqualTo(call("POST", "/subjects/a%2Fb", LONG));
    assertThat(get("/subjects/a%2Fb/versions/1/schema")).isEqualTo("'int'");
    assertThat(get("/schemas/ids/1?fetchMaxId=false")).isEqualTo(INT);
    assertThat(get("/schemas/ids/2/subjects")).isEqualTo("['a/b','versions']");
  }

  @Test
  void bindsToLoopbackAlsoWhenItsPortIsTaken(@TempDir Path other) throws IOException {
    Files.copy(folder.resolve("port"), other.resolve("port"));
    try (EmbeddedRegistry second = EmbeddedRegistry.start(other)) {
      // The URL is made from the address that the socket reports.
      assertThat(List.of(registry.url(), second.url()))
          .doesNotHaveDuplicates()
          .allMatch(url -> url.startsWith("http://127.0.0.1:"));
    }
  }

  @Test
  void aDeletedVersionKeepsItsIdAndItsNumber() throws Exception {
    call("POST", "/subjects/s/versions", INT);
    assertThat(call("DELETE", "/subjects/s", "")).isEqualTo("[1]");
    assertThat(call("DELETE", "/subjects/s?permanent=true", "")).isEqualTo("[1]");

    assertThat(get("/subjects")).isEqualTo("[]");
    assertThat(get("/schemas/ids/1")).isEqualTo(INT);
    assertThat(call("POST", "/subjects/s/versions", LONG)).isEqualTo("{'id':2}");
    assertThat(get("/subjects/s/versions")).isEqualTo("[2]");
  }

  @Test
  void holdsASubjectToItsLevel() throws Exception {
    assertThat(get("/config")).isEqualTo("{'compatibilityLevel':'NONE'}");
    assertThat(get("/config/s")).isEqualTo("404/40408");
    call("POST", "/subjects/s/versions", LONG);
    call("PUT", "/config", "{'compatibility':'BACKWARD'}");

    assertThat(call("POST", "/compatibility/subjects/s/versions/latest", INT))
        .isEqualTo("{'is_compatible':false}");
    assertThat(call("POST", "/subjects/s/versions", INT)).isEqualTo("409/409");
    call("PUT", "/config/s", "{'compatibility':'FORWARD'}");
    assertThat(call("POST", "/subjects/s/versions", INT)).isEqualTo("{'id':2}");
    call("DELETE", "/config/s", "");
    assertThat(get("/config/s?defaultToGlobal=true"))
        .isEqualTo("{'compatibilityLevel':'BACKWARD'}");
  }

  @Test
  void resolvesReferences() throws Exception {
    String using =
        "{'schema':'[\\'Hash\\']','references':[{'name':'Hash','subject':'hash','version':1}]}";
    assertThat(call("POST", "/subjects/s/versions", using)).isEqualTo("422/42201");

    call(
        "POST",
        "/subjects/hash/versions",
        "{'schema':'{\\'type\\':\\'fixed\\',\\'name\\':\\'Hash\\',\\'size\\':4}'}");
    assertThat(call("POST", "/subjects/s/versions", using)).isEqualTo("{'id':2}");
    assertThat(get("/schemas/ids/2")).contains("[{'name':'Hash','subject':'hash','version':1}]");
  }

  @Test
  void refusesWithConfluentsCodes() throws Exception {
    call("POST", "/subjects/s/versions", INT);

    assertThat(get("/schemas/ids/2")).isEqualTo("404/40403");
    assertThat(get("/subjects/t/versions")).isEqualTo("404/40401");
    assertThat(get("/subjects/s/versions/2")).isEqualTo("404/40402");
    assertThat(get("/subjects/s/versions/first")).isEqualTo("422/42202");
    assertThat(get("/exporters")).isEqualTo("404/404");
    assertThat(call("POST", "/subjects/s", LONG)).isEqualTo("404/40403");
    assertThat(call("POST", "/subjects/s/versions", "{'schema':'{'}")).isEqualTo("422/42201");
    assertThat(call("POST", "/subjects/s/versions", "{'schemaType':'JSON','schema':'{}'}"))
        .isEqualTo("422/42201");
    assertThat(call("POST", "/subjects/s/versions", "{")).isEqualTo("400/400");
    assertThat(call("POST", "/subjects/s/versions", LONG, "text/plain")).isEqualTo("415/415");
    assertThat(call("PUT", "/config", "{'compatibility':'SOME'}")).isEqualTo("422/42203");
    assertThat(get("/subjects/s/versions")).isEqualTo("[1]");
  }

  @Test
  void doesNotStartAfreshOverADamagedFile(@TempDir Path damaged) throws IOException {
    Files.writeString(damaged.resolve("schemas.json"), "{\"schemas\": [");
    assertThatThrownBy(() -> EmbeddedRegistry.start(damaged))
        .hasMessageContaining(damaged.toString());
  }
}
