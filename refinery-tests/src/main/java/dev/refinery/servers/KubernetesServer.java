package dev.refinery.servers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPairGenerator;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;

/**
 * Kubernetes' API server over etcd, with no node and no controller. The programs are in the folder
 * that {@code REFINERY_TEST_KUBERNETES} names, or on the path.
 */
public final class KubernetesServer implements AutoCloseable {
  private static final Duration START_MAX = Duration.ofMinutes(3);
  private static final int ATTEMPTS_MAX = 3;

  /** What kubectl returned, and both of its streams. */
  public record Reply(int status, String output) {}

  private final Folder folder = new Folder("refinery-kubernetes");
  private final String token = UUID.randomUUID().toString();
  private final List<Process> processes = new ArrayList<>();
  private int port;

  /** Tries again, as another program can take a port between its choice and its use. */
  public KubernetesServer() throws IOException {
    Files.writeString(folder.resolve("tokens.csv"), token + ",admin,admin,system:masters\n");
    Files.writeString(folder.resolve("accounts.pem"), privateKey());
    for (int attempt = 0; attempt < ATTEMPTS_MAX; attempt++) {
      launch(folder.resolve("etcd" + attempt));
      if (serves()) {
        return;
      }
      stop();
    }
    throw new IOException("Kubernetes did not start:\n" + Files.readString(folder.resolve("log")));
  }

  private void launch(Path data) throws IOException {
    List<Integer> ports = Server.freePorts(3);
    port = ports.get(0);
    String clients = "http://127.0.0.1:" + ports.get(1);
    String peers = "http://127.0.0.1:" + ports.get(2);
    start(
        "etcd",
        "--data-dir=" + data,
        "--unsafe-no-fsync",
        "--listen-client-urls=" + clients,
        "--advertise-client-urls=" + clients,
        "--listen-peer-urls=" + peers,
        "--initial-advertise-peer-urls=" + peers,
        "--initial-cluster=default=" + peers);
    start(
        "kube-apiserver",
        "--etcd-servers=" + clients,
        "--bind-address=127.0.0.1",
        "--advertise-address=127.0.0.1",
        "--secure-port=" + port,
        "--endpoint-reconciler-type=none",
        "--cert-dir=" + folder.path(),
        "--token-auth-file=" + folder.resolve("tokens.csv"),
        "--authorization-mode=RBAC",
        "--service-cluster-ip-range=10.0.0.0/24",
        "--service-account-issuer=https://127.0.0.1",
        "--service-account-key-file=" + folder.resolve("accounts.pem"),
        "--service-account-signing-key-file=" + folder.resolve("accounts.pem"));
  }

  private void start(String name, String... options) throws IOException {
    List<String> command = new ArrayList<>(Server.ENDING_WITH_ITS_INPUT);
    command.add(program(name));
    command.addAll(List.of(options));
    processes.add(
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.appendTo(folder.resolve("log").toFile()))
            .start());
  }

  private boolean serves() throws IOException {
    Instant deadline = Instant.now().plus(START_MAX);
    while (processes.stream().allMatch(Process::isAlive) && Instant.now().isBefore(deadline)) {
      if (kubectl("", "get", "--raw=/readyz", "--request-timeout=30s").status() == 0) {
        return true;
      }
      LockSupport.parkNanos(Duration.ofMillis(500).toNanos());
    }
    return false;
  }

  /** Runs kubectl as an administrator, with this as its standard input. */
  public Reply kubectl(String input, String... arguments) throws IOException {
    List<String> command =
        new ArrayList<>(
            List.of(
                program("kubectl"),
                "--kubeconfig=/dev/null",
                "--cache-dir=" + folder.resolve("cache"),
                "--server=https://127.0.0.1:" + port,
                "--certificate-authority=" + folder.resolve("apiserver.crt"),
                "--token=" + token));
    command.addAll(List.of(arguments));
    Process kubectl =
        new ProcessBuilder(command)
            .redirectInput(Files.writeString(folder.resolve("input"), input).toFile())
            .redirectErrorStream(true)
            .start();
    String output = new String(kubectl.getInputStream().readAllBytes(), UTF_8);
    return new Reply(kubectl.onExit().join().exitValue(), output);
  }

  private static String program(String name) {
    return Path.of(System.getenv().getOrDefault("REFINERY_TEST_KUBERNETES", ""), name).toString();
  }

  private static String privateKey() {
    try {
      byte[] key = KeyPairGenerator.getInstance("RSA").generateKeyPair().getPrivate().getEncoded();
      return "-----BEGIN PRIVATE KEY-----\n%s\n-----END PRIVATE KEY-----\n"
          .formatted(Base64.getMimeEncoder().encodeToString(key));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  private void stop() throws IOException {
    for (Process process : processes) {
      process.getOutputStream().close();
      process.onExit().join();
    }
    processes.clear();
  }

  @Override
  public void close() throws IOException {
    stop();
    folder.close();
  }
}
