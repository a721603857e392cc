package dev.refinery.bench.parts;

import dev.refinery.bench.process.Command;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Commands for the peers' modules, with the heap and JVM options that Refinery gets. */
record PeerJvm(Settings settings) {
  private static final List<String> SPARK_OPTIONS =
      List.of(
          "--add-opens=java.base/java.lang.invoke=ALL-UNNAMED",
          "--add-opens=java.base/jdk.internal.ref=ALL-UNNAMED",
          "--add-opens=java.base/sun.nio.cs=ALL-UNNAMED",
          "--add-opens=java.base/sun.security.action=ALL-UNNAMED",
          "--add-opens=java.base/sun.util.calendar=ALL-UNNAMED",
          "-Dio.netty.tryReflectionSetAccessible=true");

  /** Leaves out the other format's jar, since both formats bundle some of the same classes. */
  Command flink(String format, String kafka, Path folder) throws IOException {
    String otherFormat = format.equals("paimon") ? "iceberg-" : "paimon-";
    Path target = settings.home().resolve("flink-peer/target");
    try (Stream<Path> jars = Files.list(target.resolve("lib"))) {
      String classPath =
          Stream.concat(Stream.of(target.resolve("classes")), jars.sorted())
              .filter(entry -> !entry.getFileName().toString().startsWith(otherFormat))
              .map(Path::toString)
              .collect(Collectors.joining(File.pathSeparator));
      return java(
          List.of(
              "-cp",
              classPath,
              "dev.refinery.bench.flink.SqlJob",
              format,
              kafka,
              folder.toString()),
          folder);
    }
  }

  Command spark(String mainClass, List<String> arguments, Path folder) throws IOException {
    Path target = settings.home().resolve("spark-peer/target");
    List<String> words = new ArrayList<>(SPARK_OPTIONS);
    words.add("-cp");
    words.add(target.resolve("classes") + File.pathSeparator + target.resolve("lib/*"));
    words.add("dev.refinery.bench.spark." + mainClass);
    words.addAll(arguments);
    Command command = java(words, folder);
    return new Command(command.words(), Map.of("SPARK_LOCAL_IP", "127.0.0.1"), command.log());
  }

  private Command java(List<String> arguments, Path folder) throws IOException {
    List<String> words = new ArrayList<>();
    words.add("@" + settings.launcher().resolveSibling("config/jvm.options"));
    words.add(Settings.HEAP);
    words.add("-Djava.io.tmpdir=" + Files.createDirectories(folder));
    words.addAll(arguments);
    return Command.java(words, Path.of(folder + ".log"));
  }
}
