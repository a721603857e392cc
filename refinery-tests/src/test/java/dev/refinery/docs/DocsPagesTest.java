package dev.refinery.docs;

import static dev.refinery.testing.FileTree.filesIn;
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
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Follows the pages' links, and does what those with an example say, on a copy of it. */
class DocsPagesTest {
  private static final Path HOME = Path.of(System.getProperty("refinery.home"));
  private static final Pattern STEP =
      Pattern.compile("^\\$ (.*)\\n((?:(?!\\$ ).*\\n)*)", Pattern.MULTILINE);

  private static final Pattern LINK = Pattern.compile("]\\((?!https?:)([^)#]*)(?:#([^)]*))?\\)");

  @TempDir Path project;

  @Test
  void everyLinkLeadsToAFileAndAHeadingAndTheIndexHasEveryPage() throws IOException {
    Path index = HOME.resolve("docs/README.md");
    List<Path> manual =
        filesIn(index.getParent()).stream()
            .filter(file -> file.toString().endsWith(".md"))
            .toList();
    List<Path> pages = new ArrayList<>(manual);
    Stream.of("README.md", "CHANGELOG.md", "benchmarks/README.md", "examples/retail/README.md")
        .map(HOME::resolve)
        .forEach(pages::add);
    List<Path> indexed = new ArrayList<>(List.of(index));
    List<String> broken = new ArrayList<>();

    for (Path page : pages) {
      for (MatchResult link :
          LINK.matcher(prose(page).replaceAll("`[^`\\n]*`", "")).results().toList()) {
        Path target =
            link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1)).normalize();
        if (!Files.exists(target)
            || (link.group(2) != null && !anchors(target).contains(link.group(2)))) {
          broken.add(HOME.relativize(page) + " " + link.group());
        }
        if (page.equals(index)) {
          indexed.add(target);
        }
      }
    }

    assertThat(broken).isEmpty();
    assertThat(indexed).containsAll(manual);
  }

  private static String prose(Path page) throws IOException {
    return Files.readString(page).replaceAll("(?ms)^```.*?^```$", "");
  }

  /** As GitHub makes them from headings. */
  private static List<String> anchors(Path page) throws IOException {
    return prose(page)
        .lines()
        .filter(line -> line.startsWith("#"))
        .map(
            line ->
                line.toLowerCase(Locale.ROOT).replaceAll("[^\\w -]", "").strip().replace(' ', '-'))
        .toList();
  }

  @Test
  @Tag("slow")
  void nestedData() throws IOException {
    try (TestRefinery refinery = new TestRefinery(project)) {
      replay("nested.md", "examples/orders", refinery);
      refinery.call("verify").succeeded();
      assertThat(csv(refinery, "SELECT COUNT(*) AS n FROM shop_audit.schema_changes"))
          .containsExactly("n", "0");
    }
  }

  @Test
  @Tag("slow")
  void functionsAndThenAChangedJar() throws IOException {
    try (TestRefinery refinery = new TestRefinery(project)) {
      replay("functions.md", "examples/contacts", refinery);
      refinery.call("test").succeeded();

      // A row is taken back from the table function and from the aggregate, restored with its
      // state.
      refinery.write("data/later.csv", "id,names,address\n2,Iain McKay,12 N Elm St Apt 4\n");
      buildJar();
      assertThat(refinery.call("run").succeeded().err()).doesNotContain(" builds ");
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
        .matcher(Files.readString(HOME.resolve("docs/reference").resolve(page)))
        .results()
        .map(block -> block.group(1))
        .toList();
  }
}
