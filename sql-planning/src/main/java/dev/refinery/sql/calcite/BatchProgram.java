package dev.refinery.sql.calcite;

import com.google.common.collect.Iterables;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.RelTrait;
import org.apache.calcite.rel.convert.ConverterRule;
import org.apache.calcite.rel.rules.CoreRules;
import org.apache.calcite.tools.RuleSets;
import org.apache.flink.table.api.TableConfig;
import org.apache.flink.table.planner.calcite.CalciteConfig;
import org.apache.flink.table.planner.plan.nodes.FlinkConventions;
import org.apache.flink.table.planner.plan.optimize.program.BatchOptimizeContext;
import org.apache.flink.table.planner.plan.optimize.program.FlinkBatchProgram;
import org.apache.flink.table.planner.plan.optimize.program.FlinkChainedProgram;
import org.apache.flink.table.planner.plan.optimize.program.FlinkHepRuleSetProgramBuilder;
import org.apache.flink.table.planner.plan.optimize.program.FlinkVolcanoProgram;
import org.apache.flink.table.planner.plan.optimize.program.FlinkVolcanoProgramBuilder;
import org.apache.flink.table.planner.plan.rules.FlinkBatchRuleSets;
import org.apache.flink.table.planner.plan.rules.logical.DecomposeGroupingSetsRule;
import org.apache.flink.table.planner.plan.rules.logical.FlinkAggregateExpandDistinctAggregatesRule;
import org.apache.flink.table.planner.plan.rules.logical.FlinkLogicalCalcRemoveRule;
import org.apache.flink.table.planner.plan.rules.physical.FlinkExpandConversionRule;

/** The steps in which Flink plans a batch job. */
final class BatchProgram {
  private BatchProgram() {}

  /**
   * Our plan is in its final shape, so Flink only chooses operators. Its rewrites could move a
   * condition to rows on which it fails.
   */
  static void setIn(TableConfig config) {
    List<RelOptRule> logical =
        new ArrayList<>(
            List.of(
                CoreRules.PROJECT_TO_CALC,
                CoreRules.FILTER_TO_CALC,
                FlinkAggregateExpandDistinctAggregatesRule.INSTANCE,
                DecomposeGroupingSetsRule.INSTANCE()));
    Iterables.addAll(
        logical, Iterables.filter(FlinkBatchRuleSets.LOGICAL_OPT_RULES(), ConverterRule.class));
    Iterable<RelOptRule> physical =
        Iterables.transform(
            FlinkBatchRuleSets.PHYSICAL_OPT_RULES(),
            rule -> rule instanceof FlinkExpandConversionRule ? new PlainExchanges() : rule);

    FlinkChainedProgram<BatchOptimizeContext> program = new FlinkChainedProgram<>();
    program.addLast(FlinkBatchProgram.LOGICAL(), search(logical, FlinkConventions.LOGICAL()));
    program.addLast(
        FlinkBatchProgram.LOGICAL_REWRITE(),
        FlinkHepRuleSetProgramBuilder.<BatchOptimizeContext>newBuilder()
            .add(RuleSets.ofList(FlinkLogicalCalcRemoveRule.INSTANCE))
            .build());
    program.addLast(
        FlinkBatchProgram.PHYSICAL(), search(physical, FlinkConventions.BATCH_PHYSICAL()));
    config.setPlannerConfig(CalciteConfig.createBuilder().replaceBatchProgram(program).build());
  }

  private static FlinkVolcanoProgram<BatchOptimizeContext> search(
      Iterable<RelOptRule> rules, RelTrait result) {
    return FlinkVolcanoProgramBuilder.<BatchOptimizeContext>newBuilder()
        .add(RuleSets.ofList(rules))
        .setRequiredOutputTraits(new RelTrait[] {result})
        .build();
  }
}
