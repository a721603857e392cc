package dev.refinery.layout;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.graph.GraphBuilder;
import com.google.common.graph.Graphs;
import com.google.common.graph.MutableGraph;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Reads the sources, as class files do not show the use of a constant. */
class PackageCyclesTest {
  /** A file's first match is its own package. */
  private static final Pattern PACKAGE =
      Pattern.compile("(?<!\")dev\\.refinery(\\.[a-z][a-z0-9]*)+");

  @Test
  void noPackageImportsOneThatImportsIt() throws IOException {
    MutableGraph<String> imports = GraphBuilder.directed().build();
    for (Path source : mainSources()) {
      List<String> named =
          PACKAGE.matcher(Files.readString(source)).results().map(name -> name.group()).toList();
      named.stream()
          .filter(other -> !other.equals(named.get(0)))
          .forEach(other -> imports.putEdge(named.get(0), other));
    }

    assertThat(imports.successors("dev.refinery.cli")).contains("dev.refinery.supervisor");
    assertThat(imports.edges())
        .filteredOn(edge -> Graphs.reachableNodes(imports, edge.target()).contains(edge.source()))
        .as("the imports that are part of a circle")
        .isEmpty();
  }

  static List<Path> mainSources() throws IOException {
    Path home = Path.of(System.getProperty("refinery.home"));
    try (Stream<Path> files = Files.walk(home)) {
      return files
          .filter(file -> file.toString().endsWith(".java"))
          .filter(file -> home.relativize(file).toString().matches("[^/]+/src/main/.*"))
          .toList();
    }
  }
}
