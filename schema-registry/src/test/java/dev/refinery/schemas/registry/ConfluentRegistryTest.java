package dev.refinery.schemas.registry;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsParameters;
import com.sun.net.httpserver.HttpsServer;
import dev.refinery.model.RefineryException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Confluent's client against a server with set answers. */
class ConfluentRegistryTest {
  private static final InetSocketAddress LOOPBACK = new InetSocketAddress("127.0.0.1", 0);
  private static final String PASSWORD = "correct-horse";

  private final Map<String, String> answers =
      new ConcurrentHashMap<>(Map.of("/schemas/ids/1", "200 {'schema':'\\'int\\''}"));
  private final List<HttpServer> servers = new ArrayList<>();
  private volatile String authorization;

  @AfterEach
  void stop() {
    servers.forEach(server -> server.stop(0));
  }

  private String serve(HttpServer server) {
    server.createContext(
        "/",
        exchange -> {
          try (exchange) {
            exchange.getRequestBody().readAllBytes();
            authorization = exchange.getRequestHeaders().getFirst("Authorization");
            String answer = answers.getOrDefault(exchange.getRequestURI().getPath(), "404 <html>");
            exchange.sendResponseHeaders(Integer.parseInt(answer.substring(0, 3)), 0);
            exchange
                .getResponseBody()
                .write(answer.substring(4).replace('\'', '"').getBytes(UTF_8));
          }
        });
    server.start();
    servers.add(server);
    return (server instanceof HttpsServer ? "https" : "http")
        + "://127.0.0.1:"
        + server.getAddress().getPort();
  }

  private static Optional<String> ask(int id, String url, String... settings) {
    Map<String, String> all = new HashMap<>(Map.of("url", url));
    for (int i = 0; i < settings.length; i += 2) {
      all.put(settings[i], settings[i + 1]);
    }
    try (SchemaRegistry registry = new RegistryAccess(all).open()) {
      return registry.avroSchema(id);
    }
  }

  private static void assertRetried(Runnable call, String... words) {
    assertThatThrownBy(call::run)
        .hasMessageContainingAll(words)
        .hasMessageNotContaining(PASSWORD)
        .isInstanceOfSatisfying(RefineryException.class, e -> assertThat(e.mayPass()).isTrue());
  }

  @Test
  void onlyTheRegistrysOwnWordMakesAnIdUnknown() throws IOException {
    String url = serve(HttpServer.create(LOOPBACK, 0));
    answers.put("/schemas/ids/2", "404 {'error_code':40403,'message':'no'}");
    answers.put("/schemas/ids/3", "200 {'schemaType':'PROTOBUF','schema':'message M {}'}");
    answers.put("/schemas/ids/4", "503 {'error_code':50003,'message':'later'}");
    answers.put("/schemas/ids/5", "401 {'error_code':401,'message':'" + PASSWORD + " is wrong'}");
    answers.put("/schemas/ids/6", "200 {}");

    assertThat(ask(1, url)).contains("\"int\"");
    assertThat(ask(2, url)).isEmpty();
    assertThat(ask(3, url)).isEmpty();
    assertRetried(() -> ask(4, url), "schema 4", "503");
    assertRetried(() -> ask(5, url), "401", "credentials");
    assertRetried(() -> ask(6, url), "no schema");
    assertRetried(() -> ask(1, url + "/wrong/path"), "404", "url");
    servers.remove(0).stop(0);
    assertRetried(() -> ask(1, url), "ConnectException");
  }

  @Test
  void writesReferencesIntoTheSchema() throws IOException {
    answers.put(
        "/schemas/ids/2",
        "200 {'schema':'[\\'Hash\\']','references':[{'name':'Hash','subject':'hash','version':3}]}");
    answers.put(
        "/subjects/hash/versions/3",
        "200 {'schema':'{\\'type\\':\\'fixed\\',\\'name\\':\\'Hash\\',\\'size\\':4}'}");

    assertThat(ask(2, serve(HttpServer.create(LOOPBACK, 0))))
        .contains("[{'type':'fixed','name':'Hash','size':4}]".replace('\'', '"'));
  }

  @Test
  void passesCredentialsOn() throws IOException {
    String url = serve(HttpServer.create(LOOPBACK, 0));
    String user = "app:" + PASSWORD;
    String basic = "Basic " + Base64.getEncoder().encodeToString(user.getBytes(UTF_8));

    ask(1, url, "basic.auth.user.info", user);
    assertThat(authorization).isEqualTo(basic);
    ask(1, url, "bearer.auth.token", "opaque");
    assertThat(authorization).isEqualTo("Bearer opaque");
    ask(1, url.replace("//", "//" + user + "@"));
    assertThat(authorization).isEqualTo(basic);

    String token =
        Stream.of("{'alg':'none'}", "{'sub':'app','iat':1,'exp':99999999999}", "unsigned")
            .map(
                part ->
                    Base64.getUrlEncoder()
                        .withoutPadding()
                        .encodeToString(part.replace('\'', '"').getBytes(UTF_8)))
            .collect(joining("."));
    answers.put("/token", "200 {'access_token':'" + token + "'}");
    ask(
        1,
        url,
        "bearer.auth.credentials.source",
        "OAUTHBEARER",
        "bearer.auth.issuer.endpoint.url",
        url + "/token",
        "bearer.auth.client.id",
        "app",
        "bearer.auth.client.secret",
        PASSWORD,
        "bearer.auth.logical.cluster",
        "cluster",
        "bearer.auth.identity.pool.id",
        "pool");
    assertThat(authorization).isEqualTo("Bearer " + token);
  }

  @Test
  void checksCertificatesBothWays(@TempDir Path folder) throws Exception {
    Path store = certificateFor("ip:127.0.0.1", folder.resolve("right.p12"));
    String url = serve(tls(store));
    assertThat(ask(1, url, using(store))).isPresent();
    assertRetried(() -> ask(1, url), "certification path");

    Path misnamed = certificateFor("dns:registry.invalid", folder.resolve("wrong.p12"));
    String other = serve(tls(misnamed));
    assertRetried(() -> ask(1, other, using(misnamed)), "subject alternative names");

    assertThatThrownBy(() -> ask(1, url, using(folder.resolve("absent.p12"))))
        .hasMessageContainingAll("`registry` settings", "absent.p12");
  }

  private static String[] using(Path store) {
    return Stream.of("ssl.truststore.", "schema.registry.ssl.keystore.")
        .flatMap(
            key ->
                Stream.of(
                    key + "location",
                    store.toString(),
                    key + "password",
                    PASSWORD,
                    key + "type",
                    "PKCS12"))
        .toArray(String[]::new);
  }

  private static Path certificateFor(String name, Path store) throws Exception {
    Process keytool =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
                "-genkeypair",
                "-keyalg",
                "EC",
                "-dname",
                "CN=test",
                "-ext",
                "san=" + name,
                "-keystore",
                store.toString(),
                "-storepass",
                PASSWORD)
            .start();
    assertThat(keytool.waitFor()).isZero();
    return store;
  }

  /** A server that shows this certificate, and asks its clients for the same. */
  private static HttpsServer tls(Path store) throws Exception {
    KeyStore certificates = KeyStore.getInstance(store.toFile(), PASSWORD.toCharArray());
    KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
    keys.init(certificates, PASSWORD.toCharArray());
    TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
    trust.init(certificates);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
    HttpsServer server = HttpsServer.create(LOOPBACK, 0);
    server.setHttpsConfigurator(
        new HttpsConfigurator(context) {
          @Override
          public void configure(HttpsParameters connection) {
            SSLParameters parameters = context.getDefaultSSLParameters();
            parameters.setNeedClientAuth(true);
            connection.setSSLParameters(parameters);
          }
        });
    return server;
  }
}
