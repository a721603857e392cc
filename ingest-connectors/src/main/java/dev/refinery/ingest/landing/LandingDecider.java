package dev.refinery.ingest.landing;

import dev.refinery.ingest.files.CheckedFile;
import dev.refinery.ingest.files.FoundFile;
import dev.refinery.ingest.files.NameOrder;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.refinery.ingest.landing.PlannedLanding.Rows;
import dev.refinery.ingest.formats.Refusal;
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
 * Decides what a source's files land, for {@code run} and {@code check} alike. It is asked about
 * the files of one listing, in their order, and changes nothing outside itself.
 */
final class LandingDecider {
  private final Path home;
  private final Source source;
  private final FileInput input;
  private final List<FoundFile> files;
  private final Map<String, LedgerEntry> entries;
  private final Archive archive;
  private final SeenFiles seen;
  private final String settings;
  private final Map<String, LedgerEntry> restated = new LinkedHashMap<>();
  private final List<String> remarks = new ArrayList<>();
  private @Nullable SchemaInference inference;
  private @Nullable EarlierRecords earlier;
  private boolean renamesFollowed;
  private boolean settingsChanged;

  LandingDecider(
      Path home,
      Source source,
      FileInput input,
      List<FoundFile> files,
      Map<String, LedgerEntry> entries,
      Archive archive,
      SeenFiles seen) {
    this.home = home;
    this.source = source;
    this.input = input;
    this.files = files;
    this.entries = new HashMap<>(entries);
    this.archive = archive;
    this.seen = seen;
    settings = LedgerEntry.settingsOf(input);
  }

  /**
   * Empty if this content has landed.
   *
   * @throws Refusal if the file must not land
   */
  Optional<PlannedLanding> of(FoundFile file, LongConsumer rowsRead) {
    seen.requireNotRefused(source, file, archive::columns);
    Refusal refused;
    try {
      return decide(file, rowsRead);
    } catch (Refusal e) {
      refused = e;
    } catch (IOException e) {
      refused = Refusal.of(e, input);
    }
    seen.refused(source, file, archive::columns, refused);
    throw refused;
  }

  private Optional<PlannedLanding> decide(FoundFile file, LongConsumer rowsRead) throws IOException {
    if (!renamesFollowed && !isSettled(file)) {
      followRenames();
    }
    String sha256 = seen.sha256(file);
    LedgerEntry last = entries.get(file.name());
    FoundFile.Content content =
        last != null && last.sha256().equals(sha256) && last.size() >= 0
            ? new FoundFile.Content(last.content(), last.size())
            : file.content(sha256);
    if (last != null
        && !last.isInDoubt()
        && (last.sha256().equals(sha256) || last.content().equals(content.sha256()))) {
      LedgerEntry current = entry(sha256, last.records(), content, last);
      if (!current.equals(last) && !file.hasChanged()) {
        restate(file.name(), current);
        settingsChanged |= !last.settings().isEmpty() && !last.settings().equals(settings);
      }
      return Optional.empty();
    }
    ChangedFile.requireAllowed(input, last);
    if (inference == null) {
      inference = archive.inference();
      inference.spellings().recall(archive.proofs());
    }
    CheckedFile checked = CheckedFile.check(file, sha256, input, inference, rowsRead);
    LedgerEntry next = entry(sha256, checked.rows(), content, last);
    PlannedLanding delivery =
        last == null
            ? new PlannedLanding(checked, next, Rows.after(0, checked))
            : new ChangedFile(source, input, checked, last, next, archive, this::earlier).decide();
    entries.put(file.name(), next);
    return Optional.of(delivery);
  }

  private LedgerEntry entry(
      String sha256, long records, FoundFile.Content content, @Nullable LedgerEntry last) {
    String lineage = last == null ? "" : last.lineage();
    return new LedgerEntry(sha256, records, content.sha256(), settings, content.size(), false, lineage);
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
          remarks.add(
              "%s was renamed to %s, so its rows do not land again.".formatted(oldName, name));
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
  void noteGoneFiles(Duration missingFor) {
    seen.missingFor(missingFor, source, justGone())
        .forEach(name -> restate(name, requireNonNull(entries.get(name)).asGone()));
  }

  private void restate(String name, LedgerEntry entry) {
    entries.put(name, entry);
    restated.put(name, entry);
  }

  /** The entries that have changed without a delivery since the last call. They commit first. */
  Map<String, LedgerEntry> takeRestated() {
    Map<String, LedgerEntry> taken = new LinkedHashMap<>(restated);
    restated.clear();
    return taken;
  }

  /** What the user should know, besides what the deliveries say. */
  List<String> remarks(boolean anyLands) {
    List<String> all = new ArrayList<>(remarks);
    if (settingsChanged) {
      all.add(
          ("in %s, the new settings under \"files\" do not apply to files that have landed. To"
                  + " read one again, set \"redelivery: replace\" and change its content.")
              .formatted(source.name()));
    }
    if (inference != null && anyLands) {
      inference.advice().forEach(advice -> all.add("in " + source.name() + ", " + advice));
    }
    return all;
  }
}
