package dev.refinery.local.registry;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.refinery.local.PortFile;
import dev.refinery.model.RefineryException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Collectors;

/** A schema registry for Avro on loopback, in this process, that Confluent's clients can use. */
public final class EmbeddedRegistry implements AutoCloseable {
  private static final int REQUEST_BYTES_MAX = 8 << 20;
  private static final String SCHEMAS = "schemas.json";
  private static final ObjectMapper JSON = new ObjectMapper();

  private final Api api;
  private final HttpServer server;
  private final ExecutorService threads = Executors.newCachedThreadPool();

  private interface Api {
    Object answer(RegistryApi.Request request) throws IOException;
  }

  private EmbeddedRegistry(Api api, HttpServer server) {
    this.api = api;
    this.server = server;
    server.setExecutor(threads);
    server.createContext("/", this::serve);
    server.start();
  }

  /** Returns once it serves. No other registry may be using the folder. */
  public static EmbeddedRegistry start(Path folder) {
    try {
      Path file = Files.createDirectories(folder).resolve(SCHEMAS);
      return new EmbeddedRegistry(
          new RegistryApi(new Subjects(file))::answer, bind(folder.resolve("port")));
    } catch (IOException e) {
      throw RefineryException.failed(
          "Cannot start the embedded schema registry from " + folder + ": " + e.getMessage(), e);
    }
  }

  /** Answers from what the folder holds at each question, so another registry may be using it. */
  public static EmbeddedRegistry reading(Path folder) {
    Api readOnly =
        request -> {
          if (!request.method().equals("GET")) {
            throw new ApiError(ApiError.BAD_REQUEST, "This registry only reads.");
          }
          return new RegistryApi(new Subjects(folder.resolve(SCHEMAS))).answer(request);
        };
    try {
      return new EmbeddedRegistry(readOnly, HttpServer.create(loopback(0), 0));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The address that {@link #url} gives, even where Java prefers IPv6. */
  private static InetSocketAddress loopback(int port) throws IOException {
    return new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), port);
  }

  /** Keeps the last port when it is free. */
  private static HttpServer bind(Path portFile) throws IOException {
    PortFile remembered = new PortFile(portFile);
    HttpServer server = HttpServer.create();
    try {
      server.bind(loopback(remembered.read()), 0);
    } catch (BindException e) {
      server.bind(loopback(0), 0);
    }
    remembered.write(server.getAddress().getPort());
    return server;
  }

  public String url() {
    InetSocketAddress bound = server.getAddress();
    return "http://" + bound.getAddress().getHostAddress() + ":" + bound.getPort();
  }

  private void serve(HttpExchange exchange) throws IOException {
    try (exchange) {
      int status = 200;
      Object answer;
      try {
        answer = api.answer(request(exchange));
      } catch (ApiError e) {
        status = e.status();
        answer = Map.of("error_code", e.code(), "message", String.valueOf(e.getMessage()));
      }
      byte[] body = JSON.writeValueAsBytes(answer);
      exchange.getResponseHeaders().set("Content-Type", "application/vnd.schemaregistry.v1+json");
      exchange.sendResponseHeaders(status, body.length);
      exchange.getResponseBody().write(body);
    }
  }

  private static RegistryApi.Request request(HttpExchange exchange) throws IOException {
    List<String> path =
        Arrays.stream(exchange.getRequestURI().getRawPath().split("/"))
            .filter(step -> !step.isEmpty())
            .map(step -> URLDecoder.decode(step.replace("+", "%2B"), UTF_8))
            .toList();
    Set<String> flags =
        Arrays.stream(Objects.toString(exchange.getRequestURI().getQuery(), "").split("&"))
            .filter(parameter -> parameter.matches("(?i)\\w+=true"))
            .map(parameter -> parameter.substring(0, parameter.indexOf('=')))
            .collect(Collectors.toSet());
    return new RegistryApi.Request(exchange.getRequestMethod(), path, flags, body(exchange));
  }

  private static JsonNode body(HttpExchange exchange) throws IOException {
    byte[] bytes = exchange.getRequestBody().readNBytes(REQUEST_BYTES_MAX + 1);
    if (bytes.length > REQUEST_BYTES_MAX) {
      throw new ApiError(ApiError.TOO_LARGE, "A request may have " + REQUEST_BYTES_MAX + " bytes.");
    }
    // A web page can send a form or plain text to loopback unasked, but not these types.
    String type = Objects.toString(exchange.getRequestHeaders().getFirst("Content-Type"), "");
    if (bytes.length > 0 && !type.matches("(?i)application/([\\w.+]*json|octet-stream).*")) {
      throw new ApiError(ApiError.NOT_JSON, "Send the request as application/json.");
    }
    try {
      return JSON.readTree(bytes);
    } catch (JsonProcessingException e) {
      throw new ApiError(ApiError.BAD_REQUEST, "Not valid JSON: " + e.getOriginalMessage());
    }
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdown();
  }
}
