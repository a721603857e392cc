package dev.refinery.tpc;

import com.google.common.base.Splitter;
import com.google.common.collect.Streams;
import io.trino.tpch.CustomerGenerator;
import io.trino.tpch.Distributions;
import io.trino.tpch.LineItemGenerator;
import io.trino.tpch.NationGenerator;
import io.trino.tpch.OrderGenerator;
import io.trino.tpch.PartGenerator;
import io.trino.tpch.PartSupplierGenerator;
import io.trino.tpch.RegionGenerator;
import io.trino.tpch.SupplierGenerator;
import io.trino.tpch.TextPool;
import io.trino.tpch.TpchColumn;
import io.trino.tpch.TpchEntity;
import io.trino.tpch.TpchTable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** TPC-H's tables at a small scale. */
final class TpchData {
  /** Query 18 looks for larger orders than so few are likely to hold. */
  static final List<String> HINTS = List.of("l_quantity between 1 and 200");

  private static final double SCALE = 0.003;

  /** The usual 300 MB of words take longer to make than all rows. */
  private static final int TEXT_BYTES = 1 << 20;

  private TpchData() {}

  static List<Source> generate() {
    Distributions words = Distributions.getDefaultDistributions();
    TextPool text = new TextPool(TEXT_BYTES, words);
    return List.of(
        source("region", new RegionGenerator(words, text), "r_regionkey"),
        source("nation", new NationGenerator(words, text), "n_nationkey"),
        source("supplier", new SupplierGenerator(SCALE, 1, 1, words, text), "s_suppkey"),
        source("customer", new CustomerGenerator(SCALE, 1, 1, words, text), "c_custkey"),
        source("part", new PartGenerator(SCALE, 1, 1, words, text), "p_partkey"),
        source(
            "partsupp", new PartSupplierGenerator(SCALE, 1, 1, text), "ps_partkey", "ps_suppkey"),
        source("orders", new OrderGenerator(SCALE, 1, 1, words, text), "o_orderkey"),
        source(
            "lineitem",
            new LineItemGenerator(SCALE, 1, 1, words, text),
            "l_orderkey",
            "l_linenumber"));
  }

  private static Source source(String name, Iterable<? extends TpchEntity> rows, String... key) {
    Map<String, String> types = new LinkedHashMap<>();
    TpchTable.getTable(name)
        .getColumns()
        .forEach(column -> types.put(column.getColumnName(), type(column)));
    Source source = new Source(name, types, List.of(key), List.of());
    return source.withRows(
        Streams.stream(rows)
            .map(row -> source.row(Splitter.on('|').splitToList(row.toLine())))
            .toList());
  }

  private static String type(TpchColumn<?> column) {
    return switch (column.getType().getBase()) {
      case IDENTIFIER -> "BIGINT";
      case DOUBLE -> "DECIMAL(15,2)";
      case INTEGER, DATE, VARCHAR -> column.getType().getBase().name();
    };
  }
}
