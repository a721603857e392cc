package dev.refinery.runtime.join;

import static dev.refinery.runtime.testing.RandomPairs.COLUMNS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.refinery.lake.TableName;
import dev.refinery.runtime.testing.HarnessJob;
import dev.refinery.runtime.testing.JobTables;
import dev.refinery.runtime.testing.RandomPairs;
import dev.refinery.sql.algebra.JoinType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.RowType;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class EquiJoinTest {
  private static final RowType PAIRS = JobTables.columns("a BIGINT, b BIGINT, c BIGINT, d BIGINT");
  private static final List<Object> NULLS = Arrays.asList(null, null);

  @ParameterizedTest
  @EnumSource(JoinType.class)
  void theChangelogEqualsANestedLoopJoinAcrossRestores(JoinType type) throws Exception {
    List<JoinShape.Rows> kinds = List.of(JoinShape.Rows.values());
    for (int seed = 0; seed < kinds.size(); seed++) {
      JoinShape shape =
          new JoinShape(
              type,
              new JoinShape.Side(COLUMNS, List.of(0), kinds.get(seed)),
              new JoinShape.Side(
                  COLUMNS, List.of(0), kinds.get((seed + type.ordinal()) % kinds.size())),
              List.of(seed == 1));
      check(shape, new Random(31L * type.ordinal() + seed));
    }
  }

  private static void check(JoinShape shape, Random random) throws Exception {
    RandomPairs left = input(shape.left(), random);
    RandomPairs right = input(shape.right(), random);
    try (HarnessJob job =
        new HarnessJob(
            dataflow ->
                JoinWiring.attach(
                    HarnessJob.input(dataflow, "left", COLUMNS),
                    HarnessJob.input(dataflow, "right", COLUMNS),
                    shape,
                    keepsOnlyLeft(shape) ? COLUMNS : PAIRS,
                    new TableName("shop", "joined"),
                    "join"))) {
      for (int round = 0; round < 15; round++) {
        left.change(job, "left");
        right.change(job, "right");
        job.checkpointAmidFaults(random);

        assertThat(job.rows())
            .as("%s of %s and %s", shape, left.rows(), right.rows())
            .containsExactlyInAnyOrderElementsOf(joined(shape, left.rows(), right.rows()));
      }
    }
  }

  private static RandomPairs input(JoinShape.Side side, Random random) {
    return new RandomPairs(
        random,
        switch (side.rows()) {
          case ONE -> RandomPairs.Unique.KEY;
          case DISTINCT -> RandomPairs.Unique.ROW;
          case ANY -> RandomPairs.Unique.NOTHING;
        });
  }

  private static boolean keepsOnlyLeft(JoinShape shape) {
    return shape.type() == JoinType.SEMI || shape.type() == JoinType.ANTI;
  }

  private static List<List<Object>> joined(
      JoinShape shape, List<List<Object>> left, List<List<Object>> right) {
    JoinType type = shape.type();
    List<List<Object>> result = new ArrayList<>();
    for (List<Object> row : left) {
      List<List<Object>> partners = partners(shape, row, right);
      if (!keepsOnlyLeft(shape)) {
        partners.forEach(partner -> result.add(pair(row, partner)));
      } else if (partners.isEmpty() == (type == JoinType.ANTI)) {
        result.add(row);
      }
      if (partners.isEmpty() && (type == JoinType.LEFT || type == JoinType.FULL)) {
        result.add(pair(row, NULLS));
      }
    }
    if (type == JoinType.FULL) {
      right.stream()
          .filter(row -> partners(shape, row, left).isEmpty())
          .forEach(row -> result.add(pair(NULLS, row)));
    }
    return result;
  }

  private static List<List<Object>> partners(
      JoinShape shape, List<Object> row, List<List<Object>> others) {
    return others.stream()
        .filter(other -> Objects.equals(row.get(0), other.get(0)))
        .filter(other -> other.get(0) != null || shape.nullsMatch().get(0))
        .toList();
  }

  private static List<Object> pair(List<Object> left, List<Object> right) {
    return Stream.concat(left.stream(), right.stream()).toList();
  }
}
