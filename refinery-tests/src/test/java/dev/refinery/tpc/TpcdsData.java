package dev.refinery.tpc;

import static java.time.temporal.ChronoUnit.DAYS;
import static java.util.Map.entry;

import io.trino.tpcds.Results;
import io.trino.tpcds.Session;
import io.trino.tpcds.Table;
import io.trino.tpcds.column.Column;
import io.trino.tpcds.column.ColumnType;
import java.time.LocalDate;
import java.time.temporal.JulianFields;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A sample of TPC-DS at scale 1. References are squeezed into the sampled rows, and dates into
 * three days of each month, so that sales of different channels meet.
 */
final class TpcdsData {
  /**
   * What the constants do not tell: columns that must equal others, or pass one alternative whole.
   */
  static final List<String> HINTS =
      List.of(
          "s_zip = '24128' s_market_id = 8 ca_zip = '24128' c_birth_country = 'UNITED STATES'",
          "ca_zip = '24128' c_birth_country = 'UNITED STATES' c_preferred_cust_flag = 'Y'",
          "ca_county = 'Williamson County' ca_state = 'TN'",
          "i_manufact_id = 750 i_category = 'Men' i_color = 'deep' i_units = 'Dozen' i_size ="
              + " 'large'",
          "cd_marital_status = 'S' cd_education_status = 'College' hd_dep_count = 1",
          "ss_sales_price between 50.00 and 99.99 ss_net_profit between 150.00 and 199.99",
          "ws_sales_price between 50.00 and 99.99 ws_net_profit between 150.00 and 199.99",
          "cd_marital_status = 'M' cd_education_status = 'Unknown' ca_gmt_offset = -7",
          "inv_quantity_on_hand between 0 and 9");

  private static final Session SESSION = Session.getDefaultSession();

  /** Of sales, these count orders, which have about ten rows and one return each. */
  private static final Map<Table, Integer> SAMPLES =
      Map.ofEntries(
          entry(Table.STORE_SALES, 1500),
          entry(Table.CATALOG_SALES, 1200),
          entry(Table.WEB_SALES, 800),
          entry(Table.INVENTORY, 14_000),
          entry(Table.ITEM, 100),
          entry(Table.CUSTOMER, 120),
          entry(Table.CUSTOMER_ADDRESS, 80),
          entry(Table.CUSTOMER_DEMOGRAPHICS, 40),
          entry(Table.HOUSEHOLD_DEMOGRAPHICS, 40),
          entry(Table.PROMOTION, 40),
          entry(Table.CATALOG_PAGE, 40),
          entry(Table.TIME_DIM, 200));

  /** By the end of a column's name. */
  private static final Map<String, Table> REFERENCES =
      Map.of(
          "_item_sk", Table.ITEM,
          "_customer_sk", Table.CUSTOMER,
          "_addr_sk", Table.CUSTOMER_ADDRESS,
          "_cdemo_sk", Table.CUSTOMER_DEMOGRAPHICS,
          "_hdemo_sk", Table.HOUSEHOLD_DEMOGRAPHICS,
          "_promo_sk", Table.PROMOTION,
          "_catalog_page_sk", Table.CATALOG_PAGE,
          "_time_sk", Table.TIME_DIM);

  private static final LocalDate FIRST_DAY = LocalDate.of(1998, 1, 1);
  private static final int YEARS = 6;
  private static final List<Integer> BUSY_DAYS = List.of(1, 11, 27);

  /** The calendar's row numbers count days from here. */
  private static final LocalDate DAY_ZERO = LocalDate.of(1900, 1, 1);

  private final Map<Table, Source> sources = new EnumMap<>(Table.class);

  private TpcdsData() {}

  static List<Source> generate(Random random) {
    TpcdsData data = new TpcdsData();
    List<Table> tables =
        Table.getBaseTables().stream().filter(table -> table != Table.DBGEN_VERSION).toList();
    tables.forEach(table -> data.sources.put(table, empty(table)));
    tables.stream().filter(table -> !table.isChild()).forEach(table -> data.sample(table, random));
    return data.sources.values().stream().map(data::squeezed).toList();
  }

  private static Source empty(Table table) {
    Map<String, String> types = new LinkedHashMap<>();
    for (Column column : table.getColumns()) {
      // The texts follow an earlier edition, which had this name.
      types.put(column.getName().replace("review_date_sk", "review_date"), type(column.getType()));
    }
    List<String> names = List.copyOf(types.keySet());
    List<String> key =
        table.hasChild() || table.isChild() || table == Table.INVENTORY
            ? names.stream()
                .filter(name -> name.matches(".*_(item_sk|(order|ticket)_number)|inv_.*_sk"))
                .toList()
            : names.subList(0, 1);
    return new Source(table.getName(), types, key, new ArrayList<>());
  }

  private static String type(ColumnType type) {
    return switch (type.getBase()) {
      case IDENTIFIER -> "BIGINT";
      case CHAR -> "VARCHAR";
      case DECIMAL ->
          "DECIMAL(%d,%d)"
              .formatted(type.getPrecision().orElseThrow(), type.getScale().orElseThrow());
      case INTEGER, DATE, TIME, VARCHAR -> type.getBase().name();
    };
  }

  private void sample(Table table, Random random) {
    long all = SESSION.getScaling().getRowCount(table);
    if (table == Table.DATE_DIM) {
      add(table, DAY_ZERO.until(FIRST_DAY, DAYS), DAY_ZERO.until(FIRST_DAY.plusYears(YEARS), DAYS));
    } else if (SAMPLES.containsKey(table)) {
      random
          .longs(1, all + 1)
          .distinct()
          .limit(SAMPLES.get(table))
          .forEach(row -> add(table, row, row));
    } else {
      add(table, 1, all);
    }
  }

  /** A sale comes with its return, if it has one. */
  private void add(Table table, long first, long last) {
    for (List<List<@Nullable String>> rows :
        Results.constructResults(table, first, last, SESSION)) {
      for (int i = 0; i < rows.size(); i++) {
        Source source = sources.get(i == 0 ? table : table.getChild());
        source.rows().add(source.row(rows.get(i)));
      }
    }
  }

  private Source squeezed(Source source) {
    for (String column : source.types().keySet()) {
      if (!source.key().equals(List.of(column))) {
        UnaryOperator<String> squeeze = squeeze(column);
        source
            .rows()
            .forEach(row -> row.computeIfPresent(column, (name, value) -> squeeze.apply(value)));
      }
    }
    return source.withRows(source.rows());
  }

  private UnaryOperator<String> squeeze(String column) {
    if (column.endsWith("_date_sk")) {
      return TpcdsData::busyDay;
    } else if (column.endsWith("_sales_price")) {
      // Queries divide by sums of these. That fails a row, where DuckDB has infinity.
      return price -> price.equals("0.00") ? "0.01" : price;
    }
    return REFERENCES.entrySet().stream()
        .filter(reference -> column.endsWith(reference.getKey()))
        .<UnaryOperator<String>>map(
            reference -> key -> sampled(sources.get(reference.getValue()), key))
        .findFirst()
        .orElse(UnaryOperator.identity());
  }

  /**
   * Equal keys stay equal. The first rows are picked most, as queries ask for both rare and common.
   */
  private static String sampled(Source parent, String key) {
    double share = new SplittableRandom(Long.parseLong(key)).nextDouble();
    return parent.rows().get((int) (share * share * parent.rows().size())).get(parent.key().get(0));
  }

  private static String busyDay(String key) {
    LocalDate day = FIRST_DAY.with(JulianFields.JULIAN_DAY, Long.parseLong(key));
    LocalDate busy =
        day.withDayOfMonth(BUSY_DAYS.get(day.getDayOfMonth() * BUSY_DAYS.size() / 32))
            .withYear(
                FIRST_DAY.getYear() + Math.floorMod(day.getYear() - FIRST_DAY.getYear(), YEARS));
    return String.valueOf(busy.getLong(JulianFields.JULIAN_DAY));
  }
}
