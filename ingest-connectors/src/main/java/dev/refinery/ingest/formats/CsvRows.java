package dev.refinery.ingest.formats;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import com.google.common.base.Ascii;
import dev.refinery.model.FileInput;
import dev.refinery.model.FileInput.Format;
import dev.refinery.schemas.Encoding;
import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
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

  @SuppressWarnings("ArrayRecordComponent") // Handed on at once, and never compared.
  private record Row(String[] fields, FileRecord record) {}

  private final TextFile file;
  private final FileInput input;
  private final CsvLayout layout;
  private final List<String> remarks = new ArrayList<>();

  private CsvRows(TextFile file, FileInput input, CsvLayout layout) {
    this.file = file;
    this.input = input;
    this.layout = layout;
  }

  static CsvRows open(TextFile file, FileInput input, Format format) throws IOException {
    return new CsvRows(file, input, CsvLayout.recognise(file, input, format));
  }

  @Override
  public void forEach(Consumer<FileRecord> action) throws IOException {
    remarks.clear();
    if (input.skip() != null || !input.header().isEmpty()) {
      read(row -> action.accept(row.record()));
      return;
    }
    // A row waits for the next, which shows whether it is units or totals.
    class Lookahead {
      @Nullable Row waiting;
      long rows;
    }
    Lookahead ahead = new Lookahead();
    read(
        row -> {
          Row before = ahead.waiting;
          if (++ahead.rows == 2
              && before != null
              && UnitsRow.isOne(before.fields(), row.fields())) {
            action.accept(leftOut("has a row of units below its header", before));
          } else if (before != null) {
            action.accept(before.record());
          }
          ahead.waiting = row;
        });
    Row last = ahead.waiting;
    if (last != null) {
      action.accept(isTotals(last) ? leftOut("ends with a row of totals", last) : last.record());
    }
  }

  @Override
  public List<String> remarks() {
    return remarks;
  }

  private boolean isTotals(Row last) throws IOException {
    TotalsRow totals = TotalsRow.labelled(last.fields(), last.record().encoding()).orElse(null);
    if (totals == null) {
      return false;
    }
    read(row -> totals.add(row.fields()));
    if (!totals.addsUp() || totals.mayBeKey()) {
      remarks.add(
          "ends with the row \"%s\", which was kept, as it %s."
              .formatted(
                  totals.label(),
                  totals.addsUp() ? "may be data" : "is not the sum of the others"));
      return false;
    }
    return true;
  }

  /** It lands all the same, since it could be data after all. */
  private FileRecord leftOut(String finding, Row row) {
    String cells = String.join(String.valueOf(layout.delimiter()), row.fields());
    String remark =
        "%s, \"%s\", which is only in the raw table. To keep such rows, set \"skip: %d\" under \"files\"."
            .formatted(finding, Ascii.truncate(cells, SHOWN_CHARS_MAX, "..."), layout.linesAbove());
    remarks.add(remark);
    return row.record().leftOut("the file " + remark);
  }

  private void read(Consumer<Row> action) throws IOException {
    try (BufferedReader text = file.reader()) {
      CsvLayout.skipLines(text, layout.linesAbove());
      readTable(new RecordingReader(text), action);
    }
  }

  private void readTable(RecordingReader text, Consumer<Row> action) throws IOException {
    Encoding encoding = layout.delimiter() == ';' ? Encoding.TEXT_DECIMAL_COMMA : Encoding.TEXT;
    CsvHeader header =
        input.header().isEmpty() ? null : new CsvHeader(input.header(), input.nulls(), 0);
    ByteArrayOutputStream value = new ByteArrayOutputStream();
    long line = layout.linesAbove() + 1L;
    try (CSVParser parser = layout.format().parse(text);
        JsonGenerator json = Json.FACTORY.createGenerator(value)) {
      for (CSVRecord row : parser) {
        String[] fields = row.values();
        text.release(row.getCharacterPosition());
        if (header == null) {
          if (!Arrays.stream(fields).allMatch(String::isBlank)) {
            header = new CsvHeader(row.toList(), input.nulls(), layout.nameable());
          }
        } else if (!header.isVoid(fields) && !isSpaces(row, text)) {
          String misfit = header.misfit(fields, layout.delimiter());
          if (misfit == null) {
            header.write(fields, json);
            json.flush();
          } else {
            value.writeBytes(textOf(row, text).getBytes(UTF_8));
          }
          FileRecord record = new FileRecord(value.toByteArray(), encoding, misfit);
          action.accept(new Row(fields, record.onLine(line)));
          value.reset();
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
