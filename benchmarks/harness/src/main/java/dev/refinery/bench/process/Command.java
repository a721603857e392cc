package dev.refinery.bench.process;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** A command line, the variables that it adds to the environment, and the file for its output. */
public record Command(List<String> words, Map<String, String> environment, Path log) {
  /** The second line of {@code times} has the user and system time of the shell's descendants. */
  private static final String TIMED = "\"$@\"; status=$?; times >\"$0\"; exit $status";

  private static final Pattern TIME = Pattern.compile("(\\d+)m(\\d+)[.,](\\d{3})s");

  public static Command java(List<String> arguments, Path log) {
    List<String> words = new ArrayList<>();
    words.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    words.addAll(arguments);
    return new Command(words, Map.of(), log);
  }

  public Child start() throws IOException {
    return start(words);
  }

  /** Runs to the end, and throws unless that is a success. */
  public Usage run(Duration timeout) throws IOException, InterruptedException {
    Path times = Path.of(log + ".times");
    List<String> timed = new ArrayList<>(List.of("bash", "-c", TIMED, times.toString()));
    timed.addAll(words);
    long start = System.nanoTime();
    try (Child child = start(timed)) {
      child.awaitSuccess(timeout);
      double wallSeconds = (System.nanoTime() - start) / 1e9;
      return new Usage(cpuSeconds(Files.readAllLines(times).get(1)), wallSeconds);
    }
  }

  static double cpuSeconds(String times) {
    return TIME.matcher(times)
        .results()
        .mapToDouble(
            time ->
                Long.parseLong(time.group(1)) * 60
                    + Double.parseDouble(time.group(2) + "." + time.group(3)))
        .sum();
  }

  private Child start(List<String> line) throws IOException {
    ProcessBuilder builder = new ProcessBuilder(line);
    builder.environment().putAll(environment);
    return new Child(builder, log);
  }
}
