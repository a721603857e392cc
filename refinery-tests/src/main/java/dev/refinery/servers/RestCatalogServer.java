package dev.refinery.servers;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.jspecify.annotations.Nullable;

/**
 * An Iceberg REST catalog in this JVM, which demands a bearer token and keeps its warehouse on S3.
 * The caller supplies Iceberg, the AWS SDK and SQLite's driver.
 */
public final class RestCatalogServer implements AutoCloseable {
  public static final String TOKEN = "open-millet.t0ken";

  private final Folder folder = new Folder("refinery-catalog");
  private final JdbcCatalog catalog = new JdbcCatalog();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final RestRoutes routes = new RestRoutes(catalog);
  private final AtomicReference<@Nullable Runnable> beforeCommit = new AtomicReference<>();
  private final AtomicBoolean losesReply = new AtomicBoolean();
  private final S3Server s3;
  private final HttpServer server;

  public RestCatalogServer(S3Server s3) throws IOException {
    this.s3 = s3;
    Map<String, String> properties = new HashMap<>(s3.catalogProperties());
    properties.put("uri", "jdbc:sqlite:" + folder.resolve("catalog.db") + "?busy_timeout=60000");
    properties.put("clients", "1");
    properties.put("jdbc.schema-version", "V1");
    properties.put("jdbc.strict-mode", "true");
    properties.put("warehouse", "s3://" + S3Server.BUCKET + "/warehouse");
    properties.put("io-impl", "org.apache.iceberg.aws.s3.S3FileIO");
    catalog.initialize("served", properties);
    // Otherwise each reply waits 40 ms between its head and its body.
    System.setProperty("sun.net.httpserver.nodelay", "true");
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.setExecutor(threads);
    server.createContext("/v1/", this::serve);
    server.start();
  }

  private void serve(HttpExchange exchange) throws IOException {
    try (exchange) {
      String method = exchange.getRequestMethod();
      String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
      RestRoutes.Reply reply =
          ("Bearer " + TOKEN).equals(exchange.getRequestHeaders().getFirst("Authorization"))
              ? answer(method, exchange.getRequestURI(), body)
              : RestRoutes.error(401, "NotAuthorizedException", "The token is missing or wrong");
      byte[] json = method.equals("HEAD") ? new byte[0] : reply.json().getBytes(UTF_8);
      exchange.getResponseHeaders().set("Content-Type", "application/json");
      exchange.sendResponseHeaders(reply.status(), json.length == 0 ? -1 : json.length);
      if (json.length > 0) {
        exchange.getResponseBody().write(json);
      }
    }
  }

  private RestRoutes.Reply answer(String method, URI uri, String body) {
    boolean commits = method.equals("POST") && uri.getPath().contains("/tables/");
    Runnable interloper = commits ? beforeCommit.getAndSet(null) : null;
    if (interloper != null) {
      interloper.run();
    }
    RestRoutes.Reply reply = routes.answer(method, uri, body);
    return commits && losesReply.getAndSet(false)
        ? RestRoutes.error(504, "GatewayTimeout", "The reply was lost")
        : reply;
  }

  /** Runs {@code action} when the next commit has arrived, before it is judged. */
  public void beforeNextCommit(Runnable action) {
    beforeCommit.set(action);
  }

  /** Lets the next commit land, and answers as a proxy would that has waited too long. */
  public void loseNextReply() {
    losesReply.set(true);
  }

  public String uri() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  /** A profile's {@code catalog}, with the keys to S3. */
  public Map<String, String> properties() {
    Map<String, String> properties = new HashMap<>(s3.catalogProperties());
    properties.putAll(Map.of("type", "rest", "uri", uri(), "token", TOKEN));
    return properties;
  }

  @Override
  public void close() throws IOException {
    server.stop(0);
    threads.shutdownNow();
    catalog.close();
    folder.close();
  }
}
