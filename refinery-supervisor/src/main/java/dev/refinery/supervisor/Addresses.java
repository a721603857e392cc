package dev.refinery.supervisor;

import dev.refinery.ingest.Topics;
import dev.refinery.model.Project;
import dev.refinery.workspace.RunEvent;
import dev.refinery.workspace.RunListener;
import java.util.Optional;
import java.util.function.Consumer;

/** Tells whoever would produce to a following run where the embedded services are. */
final class Addresses {
  private Addresses() {}

  static void announce(Project project, Services services, RunListener listener) {
    Consumer<String> tell = line -> listener.on(new RunEvent.Address(line));
    services.embeddedRegistry().ifPresent(url -> tell.accept("The schema registry is at " + url));
    Optional<String> broker = services.embeddedBroker();
    if (broker.isPresent()) {
      // Whoever reads the address may produce at once.
      Topics.ensure(services.kafka().properties(), project);
      tell.accept("Kafka is at " + broker.get());
      project
          .sources()
          .forEach(
              source -> tell.accept("  " + source.name() + " reads the topic " + source.topic()));
      project.published().forEach(topic -> tell.accept("  The topic " + topic + " is published"));
    }
  }
}
