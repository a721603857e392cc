package dev.refinery.ingest.landing;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.refinery.ingest.files.CheckedFile;
import dev.refinery.ingest.files.FoundFile;
import dev.refinery.ingest.files.NameOrder;
import dev.refinery.ingest.formats.Refusal;
import dev.refinery.ingest.landing.PlannedLanding.Rows;
import dev.refinery.model.Advice;
import dev.refinery.model.AdviceCode;
import dev.refinery.model.FileInput;
import dev.refinery.model.Source;
import dev.refinery.schemas.infer.SchemaInference;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Decides what a source's files land, for {@code run}, {@code check} and {@code status} alike. It
 * is asked about the files of one listing, in their order and until one holds back the others. It
 * changes nothing outside itself.
 */
final class LandingDecider {
  /**
   * Which files wait without being read.
   *
   * @param quiet one that has changed within this time may be half written
   * @param bytesMax a larger one is not worth reading for the caller
   */
  record Limits(Duration quiet, long bytesMax) {
    static final Limits NONE = new Limits(Duration.ZERO, Long.MAX_VALUE);

    /** Whether the caller expects files that are still being written. */
    boolean waitsForFiles() {
      return !quiet.isZero();
    }
  }

  /** A listing that is made during a rename may have neither name. */
  private static final Duration RENAME_TIME_MAX = Duration.ofMinutes(1);

  private final Path home;
  private final Source source;
  private final FileInput input;
  private final List<FoundFile> files;
  private final Map<String, LedgerEntry> entries;
  private final Archive archive;
  private final SeenFiles seen;
  private final Limits limits;
  private final String settings;
  private final Map<String, LedgerEntry> restated = new LinkedHashMap<>();
  private final List<Advice> renames = new ArrayList<>();
  private @Nullable SchemaInference inference;
  private @Nullable EarlierRecords earlier;
  private boolean renamesFollowed;
  private boolean settingsChanged;

  LandingDecider(
      Path home,
      Source source,
      List<FoundFile> files,
      Map<String, LedgerEntry> entries,
      Archive archive,
      SeenFiles seen,
      Limits limits) {
    this.home = home;
    this.source = source;
    this.input = requireNonNull(source.files());
    this.files = files;
    this.entries = new HashMap<>(entries);
    this.archive = archive;
    this.seen = seen;
    this.limits = limits;
    settings = LedgerEntry.settingsOf(input);
  }

  Limits limits() {
    return limits;
  }

  /** A landing counts as done from here on, for the files that follow. */
  Decision decide(FoundFile file, LongConsumer rowsRead) {
    if (file.changedWithin(limits.quiet())) {
      return new Decision.Waits(file);
    }
    Optional<String> refusedBefore = seen.refusal(source, file, archive::columns);
    if (refusedBefore.isPresent()) {
      return Decision.failed(file, refusedBefore.get());
    }
    Refusal refusal;
    try {
      return hasLanded(file) ? new Decision.AlreadyLanded(file) : plan(file, rowsRead);
    } catch (Refusal e) {
      refusal = e;
    } catch (IOException e) {
      refusal = Refusal.of(e, input);
    }
    seen.refused(source, file, archive::columns, refusal);
    return Decision.failed(file, refusal.reason());
  }

  /** The first step of a decision, which reads no record and may be asked out of turn. */
  boolean hasLanded(FoundFile file) throws IOException {
    if (!renamesFollowed && !isSettled(file)) {
      followRenames();
    }
    LedgerEntry last = entries.get(file.name());
    if (last == null || last.isInDoubt()) {
      return false;
    }
    String sha256 = seen.sha256(file);
    boolean sameBytes = last.sha256().equals(sha256);
    FoundFile.Content content =
        sameBytes && last.size() >= 0
            ? new FoundFile.Content(last.content(), last.size())
            : seen.content(file);
    if (!sameBytes && !last.content().equals(content.sha256())) {
      return false;
    }
    LedgerEntry current = entry(sha256, last.records(), content, last);
    if (!current.equals(last) && !file.hasChanged()) {
      restate(file.name(), current);
      settingsChanged |= !last.settings().isEmpty() && !last.settings().equals(settings);
    }
    return true;
  }

  private Decision plan(FoundFile file, LongConsumer rowsRead) throws IOException {
    LedgerEntry last = entries.get(file.name());
    ChangedFile.requireAllowed(input, last);
    if (file.size() > limits.bytesMax()) {
      return new Decision.Waits(file);
    }
    String sha256 = seen.sha256(file);
    FoundFile.Content content = seen.content(file);
    if (inference == null) {
      inference = archive.inference();
      inference.spellings().recall(archive.proofs());
    }
    CheckedFile checked = CheckedFile.check(file, input, inference, rowsRead);
    LedgerEntry next = entry(sha256, checked.rows(), content, last);
    PlannedLanding landing =
        last == null
            ? new PlannedLanding(checked, next, Rows.after(0, checked))
            : new ChangedFile(source, input, checked, last, next, archive, this::earlier).plan();
    entries.put(file.name(), next);
    return landing;
  }

  private LedgerEntry entry(
      String sha256, long records, FoundFile.Content content, @Nullable LedgerEntry last) {
    String lineage = last == null ? "" : last.lineage();
    return new LedgerEntry(
        sha256, records, content.sha256(), settings, content.size(), false, lineage);
  }

  private boolean isSettled(FoundFile file) {
    LedgerEntry entry = entries.get(file.name());
    try {
      return entry != null && entry.sha256().equals(seen.sha256(file));
    } catch (IOException refusedInItsTurn) {
      return false;
    }
  }

  private EarlierRecords earlier() {
    if (earlier == null) {
      Map<FoundFile, LedgerEntry> changed = new LinkedHashMap<>();
      for (FoundFile file : files) {
        LedgerEntry entry = entries.get(file.name());
        if (entry != null && !isSettled(file)) {
          changed.put(file, entry);
        }
      }
      earlier = new EarlierRecords(source, input, changed, archive);
    }
    return earlier;
  }

  private void followRenames() {
    renamesFollowed = true;
    List<FoundFile> unsettled = files.stream().filter(file -> !isSettled(file)).toList();
    Map<String, String> oldNames =
        new RenamedFiles(home, entries, archive, seen).find(unsettled, justGone(), !source.keyed());
    Map<String, LedgerEntry> moved = new LinkedHashMap<>();
    oldNames.values().forEach(name -> moved.put(name, LedgerEntry.vacated()));
    oldNames.forEach(
        (name, oldName) -> {
          moved.put(name, requireNonNull(entries.get(oldName)).renamedFrom(oldName));
          renames.add(
              AdviceCode.RENAMED_FILE.of(
                  "%s was renamed to %s, so its rows do not land again.".formatted(oldName, name)));
        });
    moved.forEach(this::restate);
  }

  private List<String> justGone() {
    Set<String> found = files.stream().map(FoundFile::name).collect(toSet());
    return entries.entrySet().stream()
        .filter(entry -> !entry.getValue().gone() && !found.contains(entry.getKey()))
        .map(Map.Entry::getKey)
        .filter(name -> Files.notExists(home.resolve(name)))
        .sorted(new NameOrder())
        .toList();
  }

  /** Call it once every file has had its turn: no later file is a rename of those now missing. */
  void noteGoneFiles() {
    Duration missingFor = limits.waitsForFiles() ? RENAME_TIME_MAX : Duration.ZERO;
    seen.missingFor(missingFor, source, justGone())
        .forEach(name -> restate(name, requireNonNull(entries.get(name)).asGone()));
  }

  private void restate(String name, LedgerEntry entry) {
    entries.put(name, entry);
    restated.put(name, entry);
  }

  /** The entries that have changed without a landing since the last call. They commit first. */
  Map<String, LedgerEntry> takeRestated() {
    Map<String, LedgerEntry> taken = new LinkedHashMap<>(restated);
    restated.clear();
    return taken;
  }

  /** That on the round as a whole. Each landing has its own. */
  List<Advice> advice(boolean anyLands) {
    List<Advice> all = new ArrayList<>(renames);
    String subject = "in " + source.name() + ",";
    if (settingsChanged) {
      all.add(
          AdviceCode.FILE_SETTINGS
              .of(
                  "the new settings under \"files\" do not apply to files that have landed. To"
                      + " read one again, set \"redelivery: replace\" and change its content.")
              .after(subject));
    }
    if (inference != null && anyLands) {
      inference.advice().forEach(advice -> all.add(advice.after(subject)));
    }
    return all;
  }
}
