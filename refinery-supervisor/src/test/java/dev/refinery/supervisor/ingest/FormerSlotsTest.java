package dev.refinery.supervisor.ingest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.refinery.lake.Lake;
import dev.refinery.lake.TableName;
import dev.refinery.lake.log.CommitLog;
import dev.refinery.model.Advice;
import dev.refinery.model.Project;
import dev.refinery.model.yaml.ProjectReader;
import dev.refinery.workspace.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FormerSlotsTest {
  private static final String CRM =
      "{postgres: {url: 'jdbc:postgresql://127.0.0.1/crm?password=open-sesame', table: t}}";

  @TempDir Path folder;

  @Test
  void aSlotThatIsNoLongerNamedIsToldOfOnce() throws IOException {
    assertThat(run("{a: " + CRM + ", b: " + CRM + "}")).isEmpty();
    assertThat(run("{a: " + CRM + ", renamed: " + CRM + "}"))
        .singleElement()
        .asString()
        .contains("127.0.0.1/crm", "SELECT pg_drop_replication_slot('refinery_shop_b');")
        .doesNotContain("sesame");
    assertThat(run("{a: " + CRM.replace("sesame", "up") + ", renamed: " + CRM + "}")).isEmpty();
    assertThat(run("{a: " + CRM.replace("crm", "erp") + ", renamed: " + CRM + "}"))
        .singleElement()
        .asString()
        .contains("refinery_shop_a of 127.0.0.1/crm");
    assertThat(run("{a: {format: debezium-json}}")).hasSize(2);
    assertThat(run("{a: {format: debezium-json}}")).isEmpty();
  }

  private List<Advice> run(String sources) throws IOException {
    Files.writeString(folder.resolve("refinery.yaml"), "name: shop\nsources: " + sources);
    Project project = ProjectReader.read(folder, Map.of(), null);
    Files.createDirectories(project.stateFolder());
    List<Advice> said = new ArrayList<>();
    try (Lake lake = new Workspace(project, null).openLake()) {
      CommitLog.ensure(lake, TableName.commits("shop"));
      FormerSlots.report(project, lake, said::add);
    }
    return said;
  }
}
