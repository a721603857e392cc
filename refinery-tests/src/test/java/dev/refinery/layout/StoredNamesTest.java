package dev.refinery.layout;

import static org.assertj.core.api.Assertions.assertThat;

import dev.refinery.model.stored.HeaderNames;
import dev.refinery.model.stored.KafkaNames;
import dev.refinery.model.stored.SummaryKey;
import dev.refinery.model.stored.TableProperty;
import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class StoredNamesTest {
  private static final Pattern NAME = Pattern.compile("\"(refinery\\.[a-z][\\w.-]*)");

  /** The project's files, and Java's system properties. */
  private static final Set<String> NOT_STORED =
      Set.of(
          "refinery.yaml",
          "refinery.schema.json",
          "refinery.home",
          "refinery.interactive",
          "refinery.job.jar",
          "refinery.broker.lib",
          "refinery.broker.sharing",
          "refinery.project.lib");

  @Test
  void thePageHasEveryNameUnderItsClass() throws Exception {
    assertListed(
        TableProperty.class, Stream.of(TableProperty.values()).map(TableProperty::key).toList());
    assertListed(SummaryKey.class, Stream.of(SummaryKey.values()).map(SummaryKey::key).toList());

    List<String> headers = new ArrayList<>();
    for (Field header : HeaderNames.class.getFields()) {
      headers.add((String) header.get(null));
    }
    assertListed(HeaderNames.class, headers);

    assertListed(
        KafkaNames.class,
        List.of(
            KafkaNames.sourceTopic("<project>", "<source>"),
            KafkaNames.ledgerTopic("<project>"),
            KafkaNames.positionsTopic("<project>", "<source>"),
            KafkaNames.transactionalId("<project>.landed"),
            KafkaNames.lagGroup("<project>"),
            KafkaNames.progressGroup("<topic>"),
            KafkaNames.undeliveredTopic("<topic>")));
    assertThat(KafkaNames.class.getDeclaredMethods()).as("the names above").hasSize(7);
  }

  @Test
  void noOtherClassSpellsOne() throws IOException {
    for (Path source : PackageCyclesTest.mainSources()) {
      if (!source.toString().contains("/dev/refinery/model/stored/")) {
        assertThat(NAME.matcher(Files.readString(source)).results().map(name -> name.group(1)))
            .as("%s", source)
            .isSubsetOf(NOT_STORED);
      }
    }
  }

  private static void assertListed(Class<?> kind, List<String> names) throws IOException {
    String page =
        Files.readString(Path.of(System.getProperty("refinery.home"), "docs/design/stored.md"));
    String section =
        page.substring(page.indexOf("`" + kind.getSimpleName() + "`\n"))
            .replaceFirst("(?s)\n## .*", "");
    assertThat(section).contains(names.stream().map(name -> "`" + name + "`").toList());
  }
}
