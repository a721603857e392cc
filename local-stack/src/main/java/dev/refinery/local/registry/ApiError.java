package dev.refinery.local.registry;

/** A refusal, with the error code that Confluent's clients expect for it. */
final class ApiError extends RuntimeException {
  static final int BAD_REQUEST = 400;
  static final int NO_SUCH_PATH = 404;
  static final int INCOMPATIBLE = 409;
  static final int TOO_LARGE = 413;
  static final int NOT_JSON = 415;
  static final int NO_SUBJECT = 40401;
  static final int NO_VERSION = 40402;
  static final int NO_SCHEMA = 40403;
  static final int NO_LEVEL = 40408;
  static final int INVALID_SCHEMA = 42201;
  static final int INVALID_VERSION = 42202;
  static final int INVALID_LEVEL = 42203;
  static final int STORAGE = 50001;

  private static final long serialVersionUID = 1L;

  private final int code;

  ApiError(int code, String message) {
    super(message, null, false, false);
    this.code = code;
  }

  int code() {
    return code;
  }

  /** A code starts with its HTTP status. */
  int status() {
    return code < 1000 ? code : code / 100;
  }
}
