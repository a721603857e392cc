package dev.refinery.sql.calcite;

import org.apache.calcite.plan.RelOptRuleCall;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelCollationTraitDef;
import org.apache.calcite.rel.RelNode;
import org.apache.flink.table.planner.plan.nodes.FlinkConventions;
import org.apache.flink.table.planner.plan.rules.physical.FlinkExpandConversionRule;
import org.apache.flink.table.planner.plan.trait.FlinkRelDistributionTraitDef;

/**
 * Shuffles and sorts rows right before the batch operator that needs it. Flink's rule also counts
 * on an earlier shuffle, and beneath a projection it then hashes the fields at the wrong positions.
 */
final class OwnShuffles extends FlinkExpandConversionRule {
  OwnShuffles() {
    super(FlinkConventions.BATCH_PHYSICAL());
  }

  @Override
  public void onMatch(RelOptRuleCall call) {
    RelTraitSet needed = call.rel(0).getTraitSet();
    RelNode shuffled =
        satisfyDistribution(
            FlinkConventions.BATCH_PHYSICAL(),
            call.rel(1),
            needed.getTrait(FlinkRelDistributionTraitDef.INSTANCE()));
    call.transformTo(
        satisfyCollation(
            FlinkConventions.BATCH_PHYSICAL(),
            shuffled,
            needed.getTrait(RelCollationTraitDef.INSTANCE)));
  }
}
