package dev.refinery.model;

import java.io.Serializable;

/** A query or an expression, with the place of its first line. */
public record Sql(String text, Place place) implements Serializable {}
