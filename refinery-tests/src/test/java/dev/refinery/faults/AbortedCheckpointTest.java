package dev.refinery.faults;

import static dev.refinery.faults.Scenario.ITEMS_AND_TOTALS;
import static dev.refinery.faults.Scenario.await;
import static dev.refinery.testing.FileTree.filesIn;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import dev.refinery.testing.TestRefinery.Running;
import dev.refinery.testing.Warehouse.LoggedCommit;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("faults")
class AbortedCheckpointTest {
  private static final int BLOCKED_CHECKPOINTS = 500;

  @RegisterExtension final Scenario shop = new Scenario();

  @Test
  void keyUpdatedAgainAfterAnAbortedCheckpointHasOneRow() throws Exception {
    shop.flink("execution.checkpointing.tolerable-failed-checkpoints", "1000")
        .define(ITEMS_AND_TOTALS);
    shop.send("1 a 10", "2 a 20", "3 b 30");
    Running run = shop.follow();
    List<Path> blockers = blockCheckpoints();
    awaitAborts(run, blockers, 1);

    // The second round deletes from, and compacts, files that were never committed.
    for (String update : List.of("1 a 11", "2 a 22")) {
      int files = filesIn(shop.dataFolder("items")).size();
      shop.send(update);
      await(
          run,
          () -> "a new row, a delete and a compacted file",
          () -> filesIn(shop.dataFolder("items")).size() >= files + 3);
      awaitAborts(run, blockers, 2);
    }
    shop.assertRows("items", "1 a 10", "2 a 20", "3 b 30");
    shop.send("1 a 13");
    for (Path blocker : blockers) {
      Files.deleteIfExists(blocker);
    }

    shop.awaitRows(run, "totals", "a 35", "b 30");
    shop.assertRows("items", "1 a 13", "2 a 22", "3 b 30");
    shop.send("2 b 21", "1 a 14");
    shop.awaitRows(run, "totals", "a 14", "b 51");
    shop.assertRows("items", "1 a 14", "2 b 21", "3 b 30");
    shop.assertArchived(8);
    shop.assertEverySnapshotIsReadable();
    assertThat(run.stop().succeeded().err()).doesNotContain("Trying again", "Planning again");
    assertThat(shop.epochs("audit.commits")).hasSize(1);
  }

  /** Flink writes this file after every operator has flushed, and aborts if it is there already. */
  private List<Path> blockCheckpoints() throws IOException {
    LoggedCommit last = Iterables.getLast(shop.commits("audit.commits"));
    Path epoch = shop.checkpoints().resolve(Path.of(shop.name(), "main", last.epoch()));
    int newest =
        Stream.of(requireNonNull(epoch.toFile().list()))
            .filter(name -> name.startsWith("chk-"))
            .mapToInt(name -> Integer.parseInt(name.substring("chk-".length())))
            .max()
            .orElseThrow();
    List<Path> blockers = new ArrayList<>();
    try {
      // Downwards, since the job goes on meanwhile.
      for (int id = newest + BLOCKED_CHECKPOINTS; id > newest; id--) {
        blockers.add(
            Files.createFile(
                Files.createDirectory(epoch.resolve("chk-" + id)).resolve("_metadata")));
      }
    } catch (FileAlreadyExistsException metTheJob) {
      assertThat(blockers).as("The checkpoints ahead of the job").isNotEmpty();
    }
    return blockers;
  }

  /** Flink deletes the folder of a checkpoint that it aborts. */
  private static void awaitAborts(Running run, List<Path> blockers, int count) {
    LongSupplier aborted = () -> blockers.stream().filter(Files::notExists).count();
    long wanted = aborted.getAsLong() + count;
    await(run, () -> "an aborted checkpoint", () -> aborted.getAsLong() >= wanted);
  }
}
