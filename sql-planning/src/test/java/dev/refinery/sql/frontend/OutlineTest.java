package dev.refinery.sql.frontend;

import static org.assertj.core.api.Assertions.assertThat;

import dev.refinery.sql.text.SqlWords;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OutlineTest {

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          SELECT b AS c, 'FROM d' FROM a e /* JOIN f */ // JOIN g | a
          SELECT 1 FROM mart.a LEFT JOIN (SELECT * FROM `b c`) x ON x.i IN (SELECT i FROM d) | mart.a,b c,d
          WITH a AS (SELECT * FROM a), b AS (SELECT * FROM a, c) SELECT * FROM b ORDER BY 1 | a,c
          SELECT * FROM (WITH a AS (SELECT 1) SELECT * FROM a) x, a /*+ OPTIONS('k'='v') */ | a
          SELECT * FROM TABLE(TUMBLE(TABLE a, DESCRIPTOR(b), INTERVAL '1' DAY)) | a
          SELECT * FROM a, UNNEST(a.b) AS c, LATERAL (SELECT * FROM d) UNION TABLE e | a,d,e
          """)
  void onlyWhatIsReadIsATable(String sql, String tables) {
    assertThat(Outline.of(sql).tables())
        .map(path -> String.join(".", path))
        .containsExactly(tables.split(",", -1));
  }

  @Test
  void theShapeChangesWithAllButLayout() {
    assertThat(Outline.of("select upper( a ) b -- why\nfrom `t`;").shape())
        .isEqualTo(Outline.of("SELECT UPPER(a) AS b FROM t").shape());
    assertThat(
            List.of(
                "a",
                "b",
                "'a'",
                "'A'",
                "DISTINCT a",
                "COUNT(a)",
                "COUNT(DISTINCT a)",
                "CAST(a AS INT)",
                "CAST(a AS DATE)",
                "a BETWEEN 1 AND 2",
                "a NOT BETWEEN 1 AND 2",
                "INTERVAL '1' DAY",
                "INTERVAL '1' HOUR"))
        .map(value -> Outline.ofValue(value).shape())
        .doesNotHaveDuplicates();
  }

  @Test
  void theLexerSkipsWhatTheParserSkips() {
    String sql = "SELECT a // it's\r, E'\\' x' -- y\r, 'z''w' /* ` */ FROM `t``u`";

    assertThat(Outline.of(sql).tableNames()).containsExactly("t`u");
    assertThat(SqlWords.names(sql)).containsExactly("SELECT", "a", "FROM", "t`u");
  }
}
