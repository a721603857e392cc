package dev.refinery.model;

import java.io.Serializable;

/** An {@code expect} rule. A record or a row fails it when the check is FALSE; NULL passes. */
public record Rule(String name, Sql check, OnFail onFail) implements Serializable {
  public enum OnFail {
    WARN,
    REJECT,
    FAIL
  }
}
