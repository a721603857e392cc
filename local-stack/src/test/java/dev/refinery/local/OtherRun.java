package dev.refinery.local;

import java.io.IOException;
import java.nio.file.Path;

/** A second process that holds a project as {@code run} does, until it is killed. */
final class OtherRun {
  private OtherRun() {}

  static Process start(Path folder) throws IOException {
    return new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-Drefinery.home=" + System.getProperty("refinery.home"),
            "-cp",
            System.getProperty("java.class.path"),
            OtherRun.class.getName(),
            folder.toString())
        .redirectErrorStream(true)
        .start();
  }

  public static void main(String[] arguments) throws IOException {
    Path folder = Path.of(arguments[0]);
    try (ProjectLock lock = ProjectLock.acquire(folder);
        EmbeddedKafka kafka = EmbeddedKafka.start(folder, folder.resolve("kafka.log"))) {
      System.out.println(kafka.bootstrapServers());
      System.in.read();
    }
  }
}
