package dev.refinery.bench.report;

import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** A bar chart with no background, in colours that show on light and dark pages. */
final class Chart {
  private static final int TITLE_HEIGHT = 34;
  private static final int ROW_HEIGHT = 32;
  private static final int BAR_LEFT = 150;
  private static final int BAR_WIDTH_MAX = 380;

  private Chart() {}

  static String svg(Map<Contender, Double> rates) {
    List<Map.Entry<Contender, Double>> bars =
        rates.entrySet().stream()
            .sorted(Map.Entry.comparingByValue(Comparator.reverseOrder()))
            .toList();
    StringBuilder rows = new StringBuilder();
    for (int i = 0; i < bars.size(); i++) {
      Contender contender = bars.get(i).getKey();
      double rate = bars.get(i).getValue();
      long width = Math.round(BAR_WIDTH_MAX * rate / bars.get(0).getValue());
      rows.append(
          String.format(
              Locale.ROOT,
              """
                <g transform="translate(%d %d)">
                  <text x="-10" y="16" text-anchor="end">%s</text>
                  <rect width="%d" height="22" rx="3" fill="%s"/>
                  <text x="%d" y="16">%,.0f</text>
                </g>
              """,
              BAR_LEFT,
              TITLE_HEIGHT + i * ROW_HEIGHT,
              contender.label(),
              width,
              contender == Contender.REFINERY ? "#2f81f7" : "#9aa4af",
              width + 8,
              rate));
    }
    return String.format(
        Locale.ROOT,
        """
        <svg xmlns="http://www.w3.org/2000/svg" width="600" height="%d" role="img"
             font-family="sans-serif" font-size="14" fill="#737d88">
          <text x="%d" y="18" font-weight="bold">Events per CPU second (higher is better)</text>
        %s</svg>
        """,
        TITLE_HEIGHT + bars.size() * ROW_HEIGHT,
        BAR_LEFT,
        rows);
  }
}
