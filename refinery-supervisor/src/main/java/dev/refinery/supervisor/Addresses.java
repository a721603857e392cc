package dev.refinery.supervisor;

import dev.refinery.ingest.Topics;
import dev.refinery.model.Project;
import java.io.PrintWriter;
import java.util.Optional;

/** Tells whoever would produce to a following run where the embedded services are. */
final class Addresses {
  private Addresses() {}

  static void print(Project project, Services services, PrintWriter out) {
    services.embeddedRegistry().ifPresent(url -> out.println("The schema registry is at " + url));
    out.flush();
    Optional<String> broker = services.embeddedBroker();
    if (broker.isPresent()) {
      // Whoever reads the address may produce at once.
      Topics.ensure(services.kafka().properties(), project);
      out.println("Kafka is at " + broker.get());
      project
          .sources()
          .forEach(
              source -> out.println("  " + source.name() + " reads the topic " + source.topic()));
      project.published().forEach(topic -> out.println("  The topic " + topic + " is published"));
      out.flush();
    }
  }
}
