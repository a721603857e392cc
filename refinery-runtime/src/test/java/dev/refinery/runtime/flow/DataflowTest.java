package dev.refinery.runtime.flow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.refinery.lake.PlanOutdated;
import dev.refinery.lake.TableName;
import dev.refinery.runtime.join.JoinShape;
import dev.refinery.runtime.join.JoinWiring;
import dev.refinery.runtime.testing.HarnessJob;
import dev.refinery.runtime.testing.RandomPairs;
import dev.refinery.sql.algebra.JoinType;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Test;

class DataflowTest {
  private static final RowType COLUMNS = RandomPairs.COLUMNS;
  private static final JoinShape SEMI =
      new JoinShape(
          JoinType.SEMI,
          new JoinShape.Side(COLUMNS, List.of(0), JoinShape.Rows.ANY),
          new JoinShape.Side(COLUMNS, List.of(0), JoinShape.Rows.ANY),
          List.of(false));

  @Test
  void manyTablesShareTheStagesOfTheDeepestAndEachSendsToFewOthers() {
    Dataflow dataflow = new Dataflow();
    Flow input = HarnessJob.input(dataflow, "t", COLUMNS);
    for (int table = 0; table < 200; table++) {
      dataflow.beginPart(table + "/", false);
      joined(input, 1 + table % 30);
    }

    assertThat(dataflow.stages())
        .hasSize(31)
        .allSatisfy(stage -> assertThat(stage.next()).hasSizeLessThanOrEqualTo(5));
  }

  @Test
  void aPartThatGoesOnKeepsItsStateAndThatOfOneWhichIsGoneIsDropped() throws Exception {
    try (HarnessJob both = new HarnessJob(parts(false, "kept", "gone"), 2);
        HarnessJob alone = new HarnessJob(parts(false, "kept"), 2)) {
      for (HarnessJob job : List.of(both, alone)) {
        for (long key = 0; key < 10; key++) {
          job.send("t", GenericRowData.of(key, 0L));
        }
        job.checkpoint();
      }
      try (HarnessJob revised = both.resumedAs(parts(true, "kept"))) {
        assertThat(revised.entries()).isEqualTo(alone.entries()).isLessThan(both.entries());
        revised.send("t", GenericRowData.ofKind(RowKind.DELETE, 3L, 0L));
        revised.checkpoint();
        assertThat(revised.rows()).hasSize(9);
      }
      assertThatThrownBy(() -> alone.resumedAs(parts(true, "gone")))
          .as("A part that lacks its state")
          .isInstanceOf(PlanOutdated.class);
    }
  }

  /** The first is watched. */
  private static HarnessJob.Wiring parts(boolean kept, String... names) {
    return dataflow -> {
      Flow input = HarnessJob.input(dataflow, "t", COLUMNS);
      List<Flow> results = new ArrayList<>();
      for (String name : names) {
        dataflow.beginPart(name + "/", kept);
        results.add(joined(input, 7));
      }
      dataflow.beginPart("", false);
      return results.get(0);
    };
  }

  /** The input's rows go to each level, past those before it. */
  private static Flow joined(Flow input, int levels) {
    Flow rows = input;
    for (int level = 0; level < levels; level++) {
      rows =
          JoinWiring.attach(
              rows, input, SEMI, COLUMNS, new TableName("shop", "t"), "join " + level);
    }
    return rows;
  }
}
