package dev.refinery.sql.calcite;

import static java.util.Objects.requireNonNull;

import org.apache.calcite.plan.RelOptRuleCall;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelCollationTraitDef;
import org.apache.calcite.rel.RelNode;
import org.apache.flink.table.planner.plan.nodes.FlinkConventions;
import org.apache.flink.table.planner.plan.rules.physical.FlinkExpandConversionRule;
import org.apache.flink.table.planner.plan.trait.FlinkRelDistributionTraitDef;

/**
 * Puts each exchange and sort right before the operator that needs it. Flink's own rule also moves
 * them towards the scans, and beneath a union it can leave them with the wrong columns.
 */
final class PlainExchanges extends FlinkExpandConversionRule {
  PlainExchanges() {
    super(FlinkConventions.BATCH_PHYSICAL());
  }

  @Override
  public void onMatch(RelOptRuleCall call) {
    RelTraitSet needed = call.rel(0).getTraitSet();
    RelNode exchanged =
        satisfyDistribution(
            FlinkConventions.BATCH_PHYSICAL(),
            call.rel(1),
            requireNonNull(needed.getTrait(FlinkRelDistributionTraitDef.INSTANCE())));
    call.transformTo(
        satisfyCollation(
            FlinkConventions.BATCH_PHYSICAL(),
            exchanged,
            requireNonNull(needed.getTrait(RelCollationTraitDef.INSTANCE))));
  }
}
