package dev.refinery.schemas.fields;

import dev.refinery.model.Pin;
import dev.refinery.model.PinnedType;
import dev.refinery.model.Place;
import dev.refinery.model.Project;
import dev.refinery.schemas.record.Encoding;
import dev.refinery.schemas.values.CellEvidence;
import dev.refinery.schemas.values.Moment;
import dev.refinery.schemas.values.TimePatterns;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The pins that would read the texts of a column as dates, or as timestamps. */
public final class DateSpellings {
  private static final Pattern PARTS =
      Pattern.compile(
          "(?<first>\\d{4}|\\d{1,2})(?<sign>[-/."
              + " ])(?<middle>\\d{1,2}|[A-Za-z]{3,9})\\k<sign>(?<last>\\d{4}|\\d{1,2})(?:(?<gap>,?"
              + " )\\d{1,2}:\\d{2}(?<seconds>:\\d{2})?(?<half> ?[AaPp][Mm])?)?");

  private record Candidate(Pin pin, TimePatterns reader) {}

  private final String column;
  private final CellEvidence scan = new CellEvidence(Encoding.TEXT);
  private final Moment read = new Moment();
  private @Nullable List<Candidate> candidates;
  private @Nullable String misfit;

  public DateSpellings(String column) {
    this.column = column;
  }

  public void see(String text) {
    if (candidates == null) {
      candidates = new ArrayList<>();
      for (Pin pin : pinsLike(text)) {
        candidates.add(new Candidate(pin, new TimePatterns(pin, new Place(Project.FILE, 1))));
      }
    }
    List<Candidate> fitting =
        candidates.stream().filter(candidate -> candidate.reader().read(text, read)).toList();
    if (!fitting.isEmpty()) {
      candidates = fitting;
      scan.see(text);
    } else if (misfit == null) {
      misfit = text;
    }
  }

  /** The first text that none of {@link #pins} reads. */
  public Optional<String> misfit() {
    return Optional.ofNullable(misfit);
  }

  /** The pin that reads every text, if a text file of them all would be read so without one. */
  public Optional<Pin> certainPin() {
    boolean certain =
        misfit == null
            && pins().size() == 1
            && scan.settle(null, Set.of()).restates()
            && !SourceSpellings.namesCodes(column);
    return certain ? pins().stream().findFirst() : Optional.empty();
  }

  /** Two, the day first and the month first, until a day above 12 tells them apart. */
  public List<Pin> pins() {
    return candidates == null ? List.of() : candidates.stream().map(Candidate::pin).toList();
  }

  /** A year of two digits could stand anywhere, so it gives none. */
  private List<Pin> pinsLike(String text) {
    Matcher parts = PARTS.matcher(text);
    if (!parts.matches()) {
      return List.of();
    }
    List<String> orders;
    if (parts.group("first").length() == 4) {
      orders = List.of("yyyy M d");
    } else if (parts.group("last").length() < 4) {
      orders = List.of();
    } else {
      orders =
          Character.isDigit(parts.group("middle").charAt(0))
              ? List.of("d M yyyy", "M d yyyy")
              : List.of("d MMM yyyy", "d MMMM yyyy");
    }
    String time = timeOf(parts);
    PinnedType type = time.isEmpty() ? PinnedType.Simple.DATE : PinnedType.Simple.TIMESTAMP;
    return orders.stream()
        .map(order -> order.replace(" ", parts.group("sign")) + time)
        .map(pattern -> new Pin(column, type, false, List.of(), List.of(pattern)))
        .toList();
  }

  private static String timeOf(Matcher parts) {
    if (parts.group("gap") == null) {
      return "";
    }
    String half = parts.group("half");
    return parts.group("gap")
        + (half == null ? "H:mm" : "h:mm")
        + (parts.group("seconds") == null ? "" : ":ss")
        + (half == null ? "" : half.startsWith(" ") ? " a" : "a");
  }

  /** One of {@link #pins}, as it is written after its column's name. */
  static String inYaml(Pin pin) {
    return "{type: %s, pattern: %s}"
        .formatted(
            String.valueOf(pin.type()).toLowerCase(Locale.ROOT),
            Misfit.inYaml(pin.patterns().get(0)));
  }
}
