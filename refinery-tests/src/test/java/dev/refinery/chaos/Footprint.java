package dev.refinery.chaos;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Iterables;
import dev.refinery.testing.FileTree;
import dev.refinery.testing.Warehouse;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.TableMetadata;

/**
 * What a running project takes up at one moment.
 *
 * @param sizes the counts and sizes that must level off, by their heading
 * @param commitsHeld how many commits the jobs' logs still have
 * @param commitMillis the mean time between the commits that the log still has
 * @param residentKb 0 where there is no {@code /proc}
 */
record Footprint(
    long commit, Map<String, Long> sizes, long commitsHeld, long commitMillis, long residentKb) {
  private static final Pattern HEAP = Pattern.compile("Total +\\d+ +(\\d+)");
  private static final Pattern RESIDENT = Pattern.compile("VmRSS:\\s+(\\d+) kB");

  /** The checkpoint folder swings from a few files to a dozen, so it is read at every commit. */
  static Map<String, Long> ofCheckpoints(Path project) {
    Map<String, Long> sizes = new LinkedHashMap<>();
    add(sizes, "chk", FileTree.of(project.resolve(".refinery/checkpoints")));
    return sizes;
  }

  /**
   * Takes a reading.
   *
   * @param logs of phase 1, and then of the consumers
   * @param checkpoints the readings of {@link #ofCheckpoints} since the last footprint
   */
  static Footprint measure(
      Path project,
      Warehouse warehouse,
      List<String> logs,
      long pid,
      List<Map<String, Long>> checkpoints)
      throws IOException {
    Path state = project.resolve(".refinery");
    // Before and after, since a sweep may come in between.
    long held = commitsHeld(warehouse, logs);
    Map<String, Long> sizes = new LinkedHashMap<>();
    List<File> stored = FileTree.of(state.resolve("warehouse"));
    add(sizes, "data", stored.stream().filter(file -> !isMetadata(file)).toList());
    add(sizes, "meta", stored.stream().filter(Footprint::isMetadata).toList());
    for (String heading : checkpoints.get(0).keySet()) {
      sizes.put(
          heading,
          Math.round(
              checkpoints.stream()
                  .mapToLong(reading -> reading.get(heading))
                  .average()
                  .orElseThrow()));
    }
    add(sizes, "scratch", FileTree.of(state.resolve("scratch")));
    long snapshots = 0;
    long jsonBytes = 0;
    for (String name : warehouse.tableNames()) {
      TableMetadata current = ((HasTableOperations) warehouse.table(name)).operations().current();
      snapshots += current.snapshots().size();
      jsonBytes += Files.size(Path.of(current.metadataFileLocation().replaceFirst("^file:", "")));
    }
    sizes.put("snapshots", snapshots);
    sizes.put("json kB", jsonBytes / 1024);
    held = (held + commitsHeld(warehouse, logs)) / 2;
    var commits = warehouse.rows(logs.get(0), "commit_id", "committed_at");
    long newest =
        commits.stream().mapToLong(row -> (Long) requireNonNull(row.get(0))).max().orElseThrow();
    List<OffsetDateTime> times =
        commits.stream().map(row -> (OffsetDateTime) requireNonNull(row.get(1))).sorted().toList();
    long millis =
        Duration.between(times.get(0), Iterables.getLast(times)).toMillis()
            / Math.max(1, times.size() - 1);
    sizes.put("heap kB", liveHeapBytes(pid) / 1024);
    Path status = Path.of("/proc", Long.toString(pid), "status");
    return new Footprint(
        newest,
        sizes,
        held,
        millis,
        Files.exists(status) ? least(RESIDENT, Files.readString(status)) : 0);
  }

  private static long commitsHeld(Warehouse warehouse, List<String> logs) {
    return logs.stream()
        .mapToLong(
            log ->
                Long.parseLong(
                    warehouse.table(log).currentSnapshot().summary().get("total-records")))
        .sum();
  }

  private static boolean isMetadata(File file) {
    return file.getParent().endsWith(File.separator + "metadata");
  }

  private static void add(Map<String, Long> sizes, String name, List<File> files) {
    sizes.put(name + " files", (long) files.size());
    sizes.put(name + " kB", files.stream().mapToLong(File::length).sum() / 1024);
  }

  /** The JVM skips its full collection while native code pins an array, so one look can mislead. */
  private static long liveHeapBytes(long pid) throws IOException {

    Process jcmd =
        new ProcessBuilder(
                RefineryProcess.jdkTool("jcmd"),
                "-J-XX:TieredStopAtLevel=1",
                Long.toString(pid),
                "GC.class_histogram\n".repeat(3).strip())
            .redirectErrorStream(true)
            .start();
    String histogram = new String(jcmd.getInputStream().readAllBytes(), UTF_8);
    jcmd.onExit().join();
    return least(HEAP, histogram);
  }

  private static long least(Pattern pattern, String text) {
    return pattern
        .matcher(text)
        .results()
        .mapToLong(match -> Long.parseLong(match.group(1)))
        .min()
        .orElseThrow(() -> new AssertionError("No " + pattern + " in:\n" + text));
  }

  long size(String heading) {
    return requireNonNull(sizes.get(heading));
  }

  String headings() {
    return line("commit", sizes.keySet().stream(), "commits held", "resident kB", "ms/commit");
  }

  String values() {
    return line(commit, sizes.values().stream(), commitsHeld, residentKb, commitMillis);
  }

  private static String line(Object first, Stream<?> middle, Object... last) {
    return "%6s".formatted(first)
        + Stream.concat(middle, Stream.of(last))
            .map(cell -> "%14s".formatted(cell))
            .collect(joining());
  }
}
