package dev.refinery.ingest.formats;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Short rows, and first rows that are no header. */
class CsvRowsTest {
  private static final String TABLE = "name,city,n,note\nAnn,Oslo,1,x\n";

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"", "skip: 0"})
  void aRowThatLacksItsLastFieldsHasNullsThere(String settings) throws IOException {
    ReadFile read = read("id,name,n\r\n1,Ann\r\n2,Bo,5\r\nn/a,Cy\r\n", settings);

    assertThat(read.values())
        .containsExactly(
            "{'id':'1','name':'Ann','n':null}",
            "{'id':'2','name':'Bo','n':'5'}",
            "{'id':'n/a','name':'Cy','n':null}");
    assertThat(read.remarks()).singleElement().asString().contains("2 rows", "line 2", "null");
  }

  @Test
  void soMayTheFirstRowBelowATitle() throws IOException {
    assertThat(read("Staff list\n\nid,name,n\n1,Ann\n2,Bo,5\n", "").values())
        .containsExactly("{'id':'1','name':'Ann','n':null}", "{'id':'2','name':'Bo','n':'5'}");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Bo,Rome\n",
        "Bo,Rome,2",
        "Bo,Rome,x\n",
        "Bo,2,3\n",
        "\nBo,Rome,2\n",
        "Total,,7\n",
        "Subtotal,,1\nBo,Rome,2,y\n",
        "Exported by,Ann,2031\n",
        "Source:,ONS,2031\n",
        "name,city,n\n"
      })
  void anyOtherShortRowIsABadRecord(String rows) throws IOException {
    assertThat(read(TABLE + rows, "").records().get(1).unreadable())
        .contains("of the header's 4 fields");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "I,1,kettle,5\nU,1,kettle,4\nD,2,mug,9\n",
        "1,2,3\n4,5,6\n",
        "a,1,2,3,4\nb,5,6,7,8\n",
        "1,kettle\n",
        "Ann,1990\nBo,1991\n",
        "Ann;n/a;3,5\nBo;4;2,5\n",
        "25/03/2031,kettle\n26/03/2031,mug\n",
        "2031-03-04 05:06:07,on\n",
        "C536379,6\n536380,7\n536381,8\n",
        "Ann,ann@example.org\nBo,bo@example.org\n",
        "Ann,$4.50\nBo,$5\n",
        "Ann,Oslo\nBo,Oslo\nCy,Oslo\n"
      })
  void aFirstRowThatLooksLikeDataIsNotTakenForAHeader(String csv) throws IOException {
    assertThatThrownBy(() -> read(csv, ""))
        .isInstanceOf(Refusal.class)
        .hasMessageContainingAll("looks like data", "\"header\"", "\"skip: 0\"");
    assertThat(read(csv, "skip: 0").values()).hasSize((int) csv.lines().count() - 1);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Region,2030,2031\nNorth,1,2\n",
        "Region,2030,2031\nNorth,1999,2500\n",
        "Region,2030,2031\n",
        "2030,2031\n5,6\n",
        "shop,2031-03-04,2031-03-05\nx,1,2\n",
        "shop,1/22/20,1/23/20\nx,1,2\n",
        "shop,203101,203102\nx,1,2\n",
        "shop,2031-01,Feb 2031\nx,1,2\n",
        "shop,1,2,3,4\nx,5,3,9,2\n",
        "shop,2029,2030,2031\nx,1990,2005,1999\n",
        "id,1,2,3\n7,4,5,6\n",
        "0,1,2\n4,5,6\n",
        ",0,1\n0,5,6\n",
        "name,city\nAnn,Oslo\n",
        "name,meaning\nname,What it is called\n"
      })
  void realHeadersMayHaveFigures(String csv) throws IOException {
    assertThat(read(csv, "").values()).hasSize((int) csv.lines().count() - 1);
  }

  @Test
  void linesAsWideAsTheTableAreNotTakenForItsHeaderAndData() throws IOException {
    String csv = "Owner,Ann\nYear,2031\ndate,amount\n2031-01-01,5\n2031-01-02,6\n";
    assertThatThrownBy(() -> read(csv, "")).hasMessageContaining("or to 2 for a title");
    assertThat(read("day,n\nopen,open\n2031-01-01,5\n2031-01-02,6\n", "").values()).hasSize(3);
  }

  private ReadFile read(String csv, String settings) throws IOException {
    return ReadFile.of(Files.writeString(folder.resolve("a.csv"), csv), settings);
  }
}
