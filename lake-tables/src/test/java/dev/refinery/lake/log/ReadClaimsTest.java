package dev.refinery.lake.log;

import static org.assertj.core.api.Assertions.assertThat;

import dev.refinery.lake.Commit;
import dev.refinery.lake.Lake;
import dev.refinery.lake.Offsets;
import dev.refinery.lake.TableName;
import dev.refinery.lake.TestLake;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReadClaimsTest {
  @Test
  void eachDestinationClaimsTheSnapshotsOfItsLastLongDelivery(@TempDir Path folder) {
    TableName log = TableName.commits("shop", "mart");
    try (Lake lake = TestLake.in(folder)) {
      CommitLog.ensure(lake, log);
      ReadClaims.announceDelivery(lake, log, "mart (jdbc)", at(1));
      ReadClaims.announceDelivery(lake, log, "mart (files)", at(2));
      ReadClaims.announceDelivery(lake, log, "mart (jdbc)", at(3));
      assertThat(ReadClaims.of(lake, log)).containsExactlyInAnyOrder(2L, 3L);
    }
  }

  private static Commit at(long snapshot) {
    return new Commit(
        1, Instant.EPOCH, "", 1, "", null, Offsets.NONE, Map.of("shop_mart.t", snapshot), Map.of());
  }
}
