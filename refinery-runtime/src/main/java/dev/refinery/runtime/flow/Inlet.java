package dev.refinery.runtime.flow;

/** A step of the first stage, which turns the messages of the job's input into rows. */
public abstract class Inlet<T extends Inlet.Message> extends Step {
  private static final long serialVersionUID = 1L;

  /** What a job's input gives. */
  public interface Message {
    /** Every inlet of this name gets it. */
    String inlet();
  }

  final String name;
  private final Class<T> type;

  protected Inlet(String name, Class<T> type) {
    this.name = name;
    this.type = type;
  }

  protected abstract void accept(T message) throws Exception;

  final void take(Message message) throws Exception {
    accept(type.cast(message));
  }
}
