package dev.refinery.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Cells as people write them, from run to run. */
@Tag("faults")
class WrittenCellsTest {
  @RegisterExtension final Scenario shop = new Scenario().withOneCommitPerRun();

  @Test
  void eachFileIsReadInItsOwnSpellingWithoutTheFilesBeforeIt() throws Exception {
    shop.define("sources: {bills: {files: bills/*.csv, key: [id]}}");
    write(1, "1,25/03/2031,\"10,300.50\",NA\n2,04/03/2031,n/a\n");
    assertThat(shop.run().err()).contains("\"n/a\" in amount", "\"NA\" in land", "fewer fields");

    Files.delete(file(1));
    write(2, "3,05/03/2031,\"1,234\",NO\n");
    shop.call("check").succeeded();
    write(3, "4,03/06/2031,NULL,SE\n");
    shop.run();
    assertThat(shop.rows("bills", "id", "due")).contains("4 2031-06-03");

    write(3, "4,03/06/2031,NULL,SE\n5,03/26/2031,1,SE\n");
    shop.run();
    String[] rows = {
      "1 2031-03-25 10300.5 NA",
      "2 2031-03-04 null null",
      "3 2031-03-05 1234.0 NO",
      "4 2031-03-06 null SE",
      "5 2031-03-26 1.0 SE"
    };
    shop.assertRows("bills", rows);
    shop.call("verify").succeeded();

    write(4, "6,06/03/2031,1,SE\n");
    assertThat(shop.failure("run")).contains("bills/4.csv was refused", "d/M/yyyy", "M/d/yyyy");
    Files.delete(file(4));
    shop.call("rebuild").succeeded();
    shop.assertRows("bills", rows);
  }

  private Path file(int number) {
    return shop.folder().resolve("bills/" + number + ".csv");
  }

  private void write(int number, String rows) throws IOException {
    Files.createDirectories(file(number).getParent());
    Files.writeString(file(number), "id,due,amount,land\n" + rows);
  }
}
