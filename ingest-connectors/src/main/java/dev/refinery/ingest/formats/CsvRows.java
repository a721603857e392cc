package dev.refinery.ingest.formats;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import com.google.common.base.Ascii;
import dev.refinery.model.Advice;
import dev.refinery.model.AdviceCode;
import dev.refinery.model.FileInput;
import dev.refinery.model.FileInput.Format;
import dev.refinery.schemas.record.Encoding;
import dev.refinery.schemas.values.CellEvidence;
import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.commons.csv.CSVException;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.jspecify.annotations.Nullable;

/**
 * CSV and TSV. A row that does not fit the header is one bad record. A misplaced quote refuses the
 * file, because after it nobody can tell where a row ends.
 */
final class CsvRows implements FileRecords {
  private static final int SHOWN_CHARS_MAX = 200;

  private interface Visitor {
    void visit(CsvRow row) throws IOException;
  }

  private interface LeftOutVisitor {
    void visit(CsvRow row, String reason) throws IOException;
  }

  private final TextFile file;
  private final FileInput input;
  private final CsvLayout layout;
  private final Encoding encoding;
  private final List<Advice> advice = new ArrayList<>();

  /** Only a file that has such a row is read for them. */
  private @Nullable ShortRows shortRows;

  private CsvRows(TextFile file, FileInput input, CsvLayout layout) {
    this.file = file;
    this.input = input;
    this.layout = layout;
    encoding = layout.delimiter() == ';' ? Encoding.TEXT_DECIMAL_COMMA : Encoding.TEXT;
  }

  static CsvRows open(TextFile file, FileInput input, Format format) throws IOException {
    return new CsvRows(file, input, CsvLayout.recognise(file, input, format));
  }

  @Override
  public void forEach(Consumer<FileRecord> action) throws IOException {
    ByteArrayOutputStream value = new ByteArrayOutputStream();
    try (JsonGenerator json = RecordJson.FACTORY.createGenerator(value)) {
      readData(
          row -> action.accept(toRecord(row, json, value)),
          (row, reason) -> action.accept(toRecord(row, json, value).leftOut(reason)));
    }
  }

  private FileRecord toRecord(CsvRow row, JsonGenerator json, ByteArrayOutputStream value)
      throws IOException {
    CsvRow.Misfit misfit = row.misfit();
    if (misfit != null) {
      return new FileRecord(misfit.text().getBytes(UTF_8), encoding, misfit.reason())
          .onLine(row.line());
    }
    value.reset();
    row.header().write(row.fields(), json);
    json.flush();
    return new FileRecord(value.toByteArray(), encoding, null).onLine(row.line());
  }

  @Override
  public Optional<CellEvidence> scan() throws IOException {
    Map<String, CellEvidence> columns = new LinkedHashMap<>();
    readData(
        row -> {
          String[] fields = row.fields();
          for (int column = 0; row.misfit() == null && column < fields.length; column++) {
            String name = row.header().columnOf(column, fields[column]);
            if (name != null) {
              columns.computeIfAbsent(name, any -> new CellEvidence(encoding)).see(fields[column]);
            }
          }
        },
        (row, reason) -> {});
    CellEvidence table = new CellEvidence(encoding);
    columns.forEach(table::put);
    return Optional.of(table);
  }

  @Override
  public List<Advice> advice() {
    return advice;
  }

  /** Passes the rows in order, with short ones filled up, and units and totals apart. */
  private void readData(Visitor data, LeftOutVisitor leftOut) throws IOException {
    advice.clear();
    boolean keepsAll = input.skip() != null || !input.header().isEmpty();
    // A row waits for the next, which shows whether it is units or totals.
    class Reading {
      @Nullable CsvRow waiting;
      long rows;
      long padded;
      long firstPaddedLine;

      void pass(CsvRow row) throws IOException {
        CsvRow whole = ShortRows.isCandidate(row) && shortRows().admits(row) ? row.padded() : row;
        if (row.misfit() != null && whole.misfit() == null && padded++ == 0) {
          firstPaddedLine = row.line();
        }
        data.visit(whole);
      }
    }
    Reading reading = new Reading();
    read(
        row -> {
          CsvRow before = reading.waiting;
          if (keepsAll) {
            reading.pass(row);
            return;
          } else if (++reading.rows == 2
              && before != null
              && UnitsRow.isOne(before.fields(), row.fields())) {
            leftOut.visit(before, leftOut("has a row of units below its header", before));
          } else if (before != null) {
            reading.pass(before);
          }
          reading.waiting = row;
        });
    CsvRow last = reading.waiting;
    if (last != null && isTotals(last)) {
      leftOut.visit(last, leftOut("ends with a row of totals", last));
    } else if (last != null) {
      reading.pass(last);
    }
    if (reading.padded > 0) {
      advice.add(
          AdviceCode.SHORT_ROWS.of(
              "has %s with fewer fields than its header, the first on line %d. The missing last fields are null."
                  .formatted(
                      reading.padded == 1 ? "1 row" : reading.padded + " rows",
                      reading.firstPaddedLine)));
    }
  }

  private ShortRows shortRows() throws IOException {
    if (shortRows == null) {
      ShortRows found = new ShortRows();
      read(
          row -> {
            if (row.misfit() == null) {
              found.add(row);
            }
          });
      shortRows = found;
    }
    return shortRows;
  }

  private boolean isTotals(CsvRow last) throws IOException {
    TotalsRow totals = TotalsRow.labelled(last.fields(), encoding).orElse(null);
    if (totals == null) {
      return false;
    }
    read(row -> totals.add(row.fields()));
    if (!totals.addsUp() || totals.mayBeKey()) {
      advice.add(
          AdviceCode.KEPT_TOTAL.of(
              "ends with the row \"%s\", which was kept, as it %s."
                  .formatted(
                      totals.label(),
                      totals.addsUp() ? "may be data" : "is not the sum of the others")));
      return false;
    }
    return true;
  }

  /** The reason for its record. It lands all the same, since it could be data after all. */
  private String leftOut(String finding, CsvRow row) {
    String cells = String.join(String.valueOf(layout.delimiter()), row.fields());
    String message =
        "%s, \"%s\", which is only in the raw table. To keep such rows, set \"skip: %d\" under \"files\"."
            .formatted(finding, Ascii.truncate(cells, SHOWN_CHARS_MAX, "..."), layout.linesAbove());
    advice.add(AdviceCode.LEFT_OUT_ROW.of(message));
    return "the file " + message;
  }

  private void read(Visitor visitor) throws IOException {
    try (BufferedReader text = file.reader()) {
      CsvLayout.skipLines(text, layout.linesAbove());
      readTable(new RecordingReader(text), visitor);
    }
  }

  private void readTable(RecordingReader text, Visitor visitor) throws IOException {
    CsvHeader header =
        input.header().isEmpty() ? null : new CsvHeader(input.header(), input.nulls(), layout);
    long line = layout.linesAbove() + 1L;
    long lastGap = 0;
    try (CSVParser parser = layout.format().parse(text)) {
      for (CSVRecord row : parser) {
        String[] fields = row.values();
        text.release(row.getCharacterPosition());
        if (header == null) {
          if (!Arrays.stream(fields).allMatch(String::isBlank)) {
            header = new CsvHeader(row.toList(), input.nulls(), layout);
          }
        } else if (header.isVoid(fields) || isSpaces(row, text)) {
          lastGap = line;
        } else {
          String reason = header.misfit(fields);
          visitor.visit(
              new CsvRow(
                  header,
                  fields,
                  line,
                  lastGap,
                  reason == null ? null : misfit(reason, row, text)));
        }
        line = layout.linesAbove() + parser.getCurrentLineNumber() + 1;
      }
    } catch (RecordingReader.TooLarge e) {
      throw new Refusal(
          "the row that starts on line %d is over %s. Look there for a quote that is not closed."
              .formatted(line, Refusal.SIZE_LIMIT));
    } catch (UncheckedIOException e) {
      if (e.getCause() instanceof CSVException) {
        throw new Refusal(
            "the row that starts on line "
                + line
                + " has a quote that is not closed, or text after a closing quote. Put the whole"
                + " field in quotes, and double each quote inside it.");
      }
      throw e.getCause();
    }
  }

  private static CsvRow.Misfit misfit(String reason, CSVRecord row, RecordingReader text) {
    String written = textOf(row, text);
    return new CsvRow.Misfit(
        reason, written, row.getCharacterPosition() + written.length() < text.position());
  }

  /** Spaces alone on a line are a value only if they are in quotes. */
  private static boolean isSpaces(CSVRecord row, RecordingReader text) {
    return row.size() == 1 && row.get(0).isBlank() && textOf(row, text).isBlank();
  }

  /** The row as written. It ends with the first line end that is not inside one of its fields. */
  private static String textOf(CSVRecord row, RecordingReader text) {
    String rest = text.text(row.getCharacterPosition(), text.position());
    long inner = row.stream().flatMapToInt(String::chars).filter(CsvRows::endsLine).count();
    int end = 0;
    while (end < rest.length() && !(endsLine(rest.charAt(end)) && inner-- == 0)) {
      end++;
    }
    return rest.substring(0, end);
  }

  private static boolean endsLine(int character) {
    return character == '\n' || character == '\r';
  }
}
