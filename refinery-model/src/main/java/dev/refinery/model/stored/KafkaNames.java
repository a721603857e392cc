package dev.refinery.model.stored;

/** The topics, transactional ids and consumer groups that Refinery names for itself. */
public final class KafkaNames {
  private KafkaNames() {}

  /** The topic of a source that names none. Files and database changes land in it. */
  public static String sourceTopic(String project, String source) {
    return project + ".raw." + source;
  }

  /** {@code Ledger}: the compacted topic that lists the files that a project has landed. */
  public static String ledgerTopic(String project) {
    return project + ".landed";
  }

  /** {@code Positions}: the compacted topic that says how far a source's database has been read. */
  public static String positionsTopic(String project, String source) {
    return project + ".captured." + source;
  }

  /** {@code Journal}: the id under which either of those is written, with the records it lists. */
  public static String transactionalId(String journalTopic) {
    return journalTopic;
  }

  /** {@code GroupOffsets}: the consumer group that shows how far phase 1 has committed. */
  public static String lagGroup(String project) {
    return project + ".phase-1";
  }

  /** {@code Topic}: the consumer group whose offsets note how far a table has been published. */
  public static String progressGroup(String publishedTopic) {
    return publishedTopic + ".refinery";
  }

  /** {@code UndeliveredTopic}: the compacted topic of the keys whose rows were too large. */
  public static String undeliveredTopic(String publishedTopic) {
    return publishedTopic + ".refinery-undelivered";
  }
}
