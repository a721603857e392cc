package dev.refinery.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.refinery.testing.ShellWords;
import dev.refinery.testing.TestRefinery;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Does what the pages with an example say, on a copy of the example. */
class DocsPagesTest {
  private static final Path HOME = Path.of(System.getProperty("refinery.home"));
  private static final Pattern STEP =
      Pattern.compile("^\\$ (.*)\\n((?:(?!\\$ ).*\\n)*)", Pattern.MULTILINE);

  @TempDir Path project;

  @Test
  void nestedData() throws IOException {
    try (TestRefinery refinery = new TestRefinery(project)) {
      replay("nested.md", "examples/orders", refinery);
      refinery.call("verify").succeeded();
      assertThat(csv(refinery, "SELECT COUNT(*) AS n FROM shop_audit.schema_changes"))
          .containsExactly("n", "0");
    }
  }

  @Test
  void functionsAndThenAChangedJar() throws IOException {
    try (TestRefinery refinery = new TestRefinery(project)) {
      replay("functions.md", "examples/contacts", refinery);
      refinery.call("test").succeeded();

      // A row is taken back from the table function and from the aggregate, restored with its
      // state.
      refinery.write("data/later.csv", "id,names,address\n2,Iain McKay,12 N Elm St Apt 4\n");
      buildJar();
      assertThat(refinery.call("run").succeeded().err()).doesNotContain("builds its tables again");
      assertThat(
              csv(
                  refinery,
                  "SELECT addressee FROM crm_mailing.households WHERE address LIKE '12%'"))
          .containsExactly("addressee", "Iain McKay");

      String source = "functions/src/main/java/dev/refinery/example/StandardizeName.java";
      refinery.write(source, Files.readString(project.resolve(source)).replace("|mrs|", "|"));
      buildJar();
      refinery.call("run").succeeded();
      assertThat(
              csv(refinery, "SELECT addressee FROM crm_mailing.households WHERE address LIKE '9%'"))
          .containsExactly("addressee", "Mrs.");
      refinery.call("verify").succeeded();
    }
  }

  private void replay(String page, String example, TestRefinery refinery) throws IOException {
    Path original = HOME.resolve(example);
    List<String> sql = new ArrayList<>();
    for (Path file : filesIn(original)) {
      String name = original.relativize(file).toString();
      if (name.matches("refinery\\.yaml|(data|tables|tests|functions/src/main)/.*")) {
        refinery.write(name, Files.readString(file));
      }
      if (name.startsWith("tables/")) {
        sql.add(Files.readString(file));
      }
    }
    assertThat(blocks(page, "sql")).containsExactlyInAnyOrderElementsOf(sql);
    assertThat(Files.readString(original.resolve("refinery.yaml"))).contains(blocks(page, "yaml"));

    List<MatchResult> steps =
        blocks(page, "console").stream().flatMap(block -> STEP.matcher(block).results()).toList();
    assertThat(steps).isNotEmpty();
    for (MatchResult step : steps) {
      String command = step.group(1);
      if (command.equals("mvn -q -f " + example + "/functions package")) {
        buildJar();
      } else {
        assertThat(command).startsWith("./refinery ").contains(" -p " + example);
        String[] words =
            ShellWords.of(command.replace(" -p " + example, "").substring("./refinery ".length()));
        assertThat(refinery.call(words).succeeded().out().replace("\r\n", "\n"))
            .as(command)
            .isEqualTo(step.group(2));
      }
    }
  }

  /** Stands in for Maven, whose build of the example is part of the repository's own. */
  private void buildJar() throws IOException {
    String classes = project.resolve("functions/classes").toString();
    List<String> arguments =
        new ArrayList<>(
            List.of(
                "-proc:none",
                "-encoding",
                "UTF-8",
                "-d",
                classes,
                "-cp",
                System.getProperty("java.class.path")));
    filesIn(project.resolve("functions/src")).forEach(file -> arguments.add(file.toString()));
    tool("javac", arguments.toArray(String[]::new));
    Path jar = Files.createDirectories(project.resolve("lib")).resolve("contact-functions.jar");
    tool("jar", "cf", jar.toString(), "-C", classes, ".");
  }

  private static void tool(String name, String... arguments) {
    StringWriter output = new StringWriter();
    PrintWriter writer = new PrintWriter(output);
    int status = ToolProvider.findFirst(name).orElseThrow().run(writer, writer, arguments);
    assertThat(status).as("%s: %s", name, output).isZero();
  }

  private static Stream<String> csv(TestRefinery refinery, String sql) {
    return refinery.call("query", "--format", "csv", sql).succeeded().out().lines();
  }

  private static List<String> blocks(String page, String language) throws IOException {
    return Pattern.compile("^```" + language + "\\n(.*?)^```$", Pattern.MULTILINE | Pattern.DOTALL)
        .matcher(Files.readString(HOME.resolve("docs").resolve(page)))
        .results()
        .map(block -> block.group(1))
        .toList();
  }

  private static List<Path> filesIn(Path folder) throws IOException {
    try (Stream<Path> paths = Files.walk(folder)) {
      return paths.filter(Files::isRegularFile).toList();
    }
  }
}
