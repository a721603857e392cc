package dev.refinery.dist;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Sets;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class JobJarIT {
  private static final Path HOME = Path.of(System.getProperty("refinery.home"));
  private static final Path JOB_JAR = Path.of(System.getProperty("refinery.job.jar"));

  @Test
  @Tag("servers")
  void itHasWhatFlinksDistributionLacksAndNoClassThatItHas() throws IOException {
    String flink =
        requireNonNull(
            System.getenv("REFINERY_TEST_FLINK"),
            "Set REFINERY_TEST_FLINK to the folder of a Flink distribution");
    Set<String> provided = new HashSet<>();
    for (Path jar : jarsIn(Path.of(flink, "lib"))) {
      provided.addAll(classesIn(jar));
    }
    Set<String> carried = classesIn(JOB_JAR);

    assertThat(Sets.intersection(carried, provided).stream().limit(20)).isEmpty();
    // Flink's version of a library may differ, so not every class need be there.
    for (Path library : jarsIn(HOME.resolve("refinery-cli/target/lib"))) {
      // Only Flink uses ICU, and its distribution has a relocated copy.
      if (library.endsWith("icu4j.jar")) {
        continue;
      }
      Set<String> classes = classesIn(library);
      assertThat(Sets.difference(classes, Sets.union(carried, provided)).size())
          .as("The classes of %s that a cluster would lack", library.getFileName())
          .isLessThanOrEqualTo(classes.size() / 2);
    }
  }

  @Test
  @Tag("slow")
  void itMergesServicesAndLeavesLoggingToTheCluster() throws IOException {
    try (JarFile jar = new JarFile(JOB_JAR.toFile())) {
      String main = jar.getManifest().getMainAttributes().getValue("Main-Class");

      assertThat(jar.getEntry(main.replace('.', '/') + ".class")).isNotNull();
      assertThat(jar.isMultiRelease()).isTrue();
      assertThat(text(jar, "META-INF/services/java.sql.Driver"))
          .contains("org.postgresql.Driver", "org.sqlite.JDBC");
      assertThat(text(jar, "core-default.xml")).contains("<configuration/>");
      assertThat(jar.stream().map(JarEntry::getName))
          .anyMatch(name -> name.endsWith("/CachedSchemaRegistryClient.class"))
          .noneMatch(
              name -> name.matches("log4j2\\.properties|kafka/Kafka\\.class|META-INF/.*\\.SF"));
    }
  }

  private static String text(JarFile jar, String name) throws IOException {
    return new String(jar.getInputStream(jar.getEntry(name)).readAllBytes(), UTF_8);
  }

  private static Set<String> classesIn(Path file) throws IOException {
    try (JarFile jar = new JarFile(file.toFile())) {
      return jar.stream()
          .map(JarEntry::getName)
          .filter(name -> name.endsWith(".class") && !name.endsWith("module-info.class"))
          .collect(toSet());
    }
  }

  private static List<Path> jarsIn(Path folder) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.filter(file -> file.toString().endsWith(".jar")).toList();
    }
  }
}
