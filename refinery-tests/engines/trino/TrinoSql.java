import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.inject.Inject;
import com.google.inject.Module;
import io.airlift.http.server.HttpServerInfo;
import io.trino.server.Server;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Trino's server, set up by the folder {@code etc}, and a client of it. Each line of input is a
 * statement as a JSON string, and gets a line of JSON with its rows or its error.
 */
public final class TrinoSql extends Server {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final HttpClient client = HttpClient.newHttpClient();

  /** Knows the port that the system chose. */
  @Inject private HttpServerInfo server;

  public static void main(String[] arguments) throws Exception {
    // The server sends standard output to its log.
    PrintStream out = new PrintStream(System.out, true, UTF_8);
    TrinoSql trino = new TrinoSql();
    trino.start("test");
    BufferedReader in = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    try {
      for (String line = in.readLine(); line != null; line = in.readLine()) {
        out.println(JSON.writeValueAsString(trino.answer(JSON.readValue(line, String.class))));
      }
    } catch (IOException | RuntimeException e) {
      e.printStackTrace();
    }
    // An orderly exit would wait for minutes, in case queries are still running.
    Runtime.getRuntime().halt(0);
  }

  @Override
  protected Iterable<? extends Module> getAdditionalModules() {
    return List.<Module>of(binder -> binder.requestInjection(this));
  }

  private Map<String, Object> answer(String sql) throws IOException, InterruptedException {
    List<JsonNode> rows = new ArrayList<>();
    HttpRequest.Builder request =
        HttpRequest.newBuilder(server.getHttpUri().resolve("/v1/statement"))
            .header("X-Trino-User", "test")
            .header("X-Trino-Catalog", "refinery")
            .header("X-Trino-Client-Capabilities", "PARAMETRIC_DATETIME")
            .POST(BodyPublishers.ofString(sql));
    while (true) {
      JsonNode page = JSON.readTree(client.send(request.build(), BodyHandlers.ofString()).body());
      page.path("data").forEach(rows::add);
      if (page.has("error")) {
        return Map.of("error", page.at("/error/message"));
      } else if (!page.has("nextUri")) {
        List<JsonNode> columns =
            page.path("columns").valueStream().map(c -> c.get("name")).toList();
        return Map.of("columns", columns, "rows", rows);
      }
      request.uri(URI.create(page.get("nextUri").asText())).GET();
    }
  }
}
