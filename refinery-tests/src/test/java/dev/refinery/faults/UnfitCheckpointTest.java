package dev.refinery.faults;

import static dev.refinery.faults.Scenario.ITEMS_AND_TOTALS;
import static dev.refinery.testing.FileTree.filesIn;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("faults")
class UnfitCheckpointTest {
  @RegisterExtension final Scenario shop = new Scenario();

  @Test
  void damagedCheckpointIsGivenUpAndTheJobResumesFromItsTables() throws Exception {
    // Small state would otherwise be inside the checkpoint's _metadata.
    shop.flink("execution.checkpointing.data-inline-threshold", "0").define(ITEMS_AND_TOTALS);
    shop.send("1 a 10", "2 a 20", "3 b 30");
    shop.run();

    cutInHalf(file -> file.endsWith("_metadata"));
    shop.send("1 a 11");
    assertThat(shop.run().err()).contains("the checkpoint cannot be read");
    shop.assertRows("totals", "a 31", "b 30");

    cutInHalf(file -> !file.endsWith("_metadata"));
    shop.sendTombstone(2);
    assertThat(shop.run().err()).contains("the checkpoint cannot be read");
    shop.assertRows("items", "1 a 11", "3 b 30");
    shop.assertRows("totals", "a 11", "b 30");
    shop.assertArchived(5);
  }

  private void cutInHalf(Predicate<Path> which) throws IOException {
    List<Path> files = filesIn(shop.checkpoints()).stream().filter(which).toList();
    assertThat(files).isNotEmpty();
    for (Path file : files) {
      byte[] bytes = Files.readAllBytes(file);
      Files.write(file, Arrays.copyOf(bytes, bytes.length / 2));
    }
  }
}
