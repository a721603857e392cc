package dev.refinery.model;

/** A function that the project's SQL may call, and the class in {@code lib/} that implements it. */
public record UserFunction(String name, Place place, String className) {}
