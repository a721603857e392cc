package dev.refinery.supervisor.summary;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.refinery.model.Secrets;
import dev.refinery.workspace.Workspace;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The jobs and destinations that failed in this folder's last run, for {@code status}. It is a file
 * among the logs, as the catalog may be what failed, and losing it costs nothing else.
 */
public final class LastRun {
  private static final Logger LOG = LoggerFactory.getLogger(LastRun.class);
  private static final ObjectMapper JSON = new ObjectMapper();

  private final Path file;
  private final Secrets secrets;

  public LastRun(Workspace workspace) {
    secrets = workspace.project().secrets();
    String profile = workspace.profileName();
    file =
        workspace.logFile(
            profile == null ? "failures" : "failures-" + URLEncoder.encode(profile, UTF_8));
  }

  public List<String> failures() {
    try {
      return Files.exists(file)
          ? List.of(JSON.readValue(file.toFile(), String[].class))
          : List.of();
    } catch (IOException e) {
      LOG.warn("The last run's failures could not be read", e);
      return List.of("The logs have the cause.");
    }
  }

  public void record(List<String> failures) {
    try {
      if (failures.isEmpty()) {
        Files.deleteIfExists(file);
      } else {
        Files.createDirectories(file.getParent());
        JSON.writeValue(file.toFile(), failures.stream().map(secrets::hideIn).toList());
      }
    } catch (IOException e) {
      LOG.warn("The run's failures could not be recorded", e);
    }
  }
}
