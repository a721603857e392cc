package dev.refinery.model.yaml;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.refinery.model.Problem;
import dev.refinery.model.Project;
import dev.refinery.model.RefineryException;
import dev.refinery.model.Sql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ProblemPrinterTest {
  private static final String START = "name: shop\nsources: {orders: {}}\n";

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT a, wrong FROM b",
        "SELECT a,\n      wrong FROM b",
        "\"SELECT 'é😀\\\"',\\nwrong FROM b\"",
        "'SELECT ''w'', wrong FROM b'",
        "| # SELECT wrong\n\n      SELECT a, -- w\n        wrong\n      FROM b",
        ">-\r\n      SELECT a,\r\n      b, wrong\r\n      FROM b",
        "SELECT ${LONG}, ${EMPTY}\n      ${UNSET:-a b}, wrong FROM ${LONG}"
      })
  void pointsIntoInlineSqlOfAnyStyle(String written) throws IOException {
    write(START + "tables:\n  t:\n    sql: " + written + "\n");
    Sql sql =
        ProjectReader.read(folder, Map.of("LONG", "one,\ntwo, three, four", "EMPTY", ""), null)
            .tables()
            .get(0)
            .sql();

    String[] shown =
        new ProblemPrinter(folder)
            .show(new Problem(sql.placeOf(sql.text().indexOf("wrong")), "no."))
            .split("\n", -1);

    assertThat(shown[1]).doesNotContain("#");
    assertThat(shown[2].strip()).isEqualTo("^^^^^");
    assertThat(shown[1].substring(shown[1].offsetByCodePoints(0, shown[2].indexOf('^'))))
        .startsWith("wrong");
  }

  @Test
  void cutsALongLineAroundItsCaret() throws IOException {
    String names = "a, ".repeat(500);
    write(START + "retain: {orphans: [%s], comits: 1d, snapshots: [%<s]}".formatted(names));

    assertThat(report()).containsPattern("\n    \\.\\.\\..{80}comits.{74}\\.\\.\\.\n {87}\\^{6}\n");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "profiles: {p: {kafak: {sasl.jaas.config: 'Module required pw=\"hunter2\";'}}}",
        "profiles: {p: {catalog: {s3.anything: hunter2}, flnk: {}}}",
        "profile: {p: {catalog: {s3.anything: hunter2}}}",
        "profiles:\n  p:\n    catalog:\n      a: 1\n       s3.anything: hunter2",
        "profiles:\n  p:\n    kafka:\n      pem: 'hunter2\n        hunter2",
        "profiles: {p: {kafka: {password: *hunter2}}}",
        "consumers: {m: {to: {type: jdbc, url: 'jdbc:x', pasword: hunter2}}}",
        "consumers: {m: {to: {type: jdbc, url: 'jdbc:x', pass: '${P:-hunter2}'}}}",
        "consumers: {m: {to: {type: jdbc, password:hunter2}}}",
        "consumers: {m: {to: 'redis://:hunter2@host'}}",
        "consumers: {m: {to: {type: redis, url: ${U:-redis://:hunter2@host}}}}",
        "consumers: {m: {to: {type: jdbc, url: 'pg://host?pwd=hunter2'}}}",
        "tables: {t: {postgress: {url: 'x', password: hunter2}}}",
        "comit_every: 1s # the password was hunter2",
        "authorization: hunter2",
        "s3.access-key: hunter2",
        "\tpassword: hunter2"
      })
  void showsALineWithoutItsSecret(String line) throws IOException {
    write(START + line);

    assertThat(report()).contains("^").doesNotContain("hunter2");
  }

  @Test
  void keepsTheCaretInPlaceBehindASecret() throws IOException {
    write("name: shop\nsources:\n  a:\n    postgres: {password: hunter2, url: '${U}', tabel: t}");

    assertThat(report())
        .contains(
            """
            Did you mean "table"?
                    postgres: {password: <hidden>, url: '${U}', tabel: <hidden>}
                                                                ^^^^^\
            """);
  }

  private String report() {
    return catchThrowableOfType(
            RefineryException.class, () -> ProjectReader.read(folder, Map.of(), null))
        .report(new ProblemPrinter(folder)::show);
  }

  private void write(String yaml) throws IOException {
    Files.writeString(folder.resolve(Project.FILE), yaml);
  }
}
