package dev.refinery.bench.workload;

import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** A keyed table that contenders write, with its business columns. The key comes first. */
public enum Output {
  PARTS(1, "partkey name mfgr brand type size container retailprice comment seq"),
  LINE_ITEMS(
      2,
      "orderkey linenumber partkey suppkey quantity extendedprice discount tax returnflag"
          + " linestatus shipdate commitdate receiptdate shipinstruct shipmode comment seq"),
  SALES(2, LINE_ITEMS.columns + " part_name part_brand part_type line_total"),
  SALE_LINES(2, "orderkey linenumber seq shipped_on product quantity line_total"),
  SALE_FEATURES(2, "orderkey linenumber part_type discount_amount is_late is_returned"),
  BRAND_REVENUE(2, "part_brand shipmode line_count revenue");

  /** What every contender writes, besides a raw table for each topic. */
  public static final List<Output> PHASE_ONE = List.of(PARTS, LINE_ITEMS, SALES);

  private final int keyLength;
  private final String columns;

  Output(int keyLength, String columns) {
    this.keyLength = keyLength;
    this.columns = columns;
  }

  public String tableName() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** The consumer that writes this table; empty for one of phase 1. */
  public Optional<String> consumer() {
    return switch (this) {
      case PARTS, LINE_ITEMS, SALES -> Optional.empty();
      case SALE_LINES -> Optional.of("export");
      case SALE_FEATURES -> Optional.of("features");
      case BRAND_REVENUE -> Optional.of("mart");
    };
  }

  public List<String> columns() {
    return List.of(columns.split(" "));
  }

  public List<String> key() {
    return columns().subList(0, keyLength);
  }
}
