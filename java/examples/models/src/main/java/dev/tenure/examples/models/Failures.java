package dev.tenure.examples.models;

import static java.util.Objects.requireNonNullElse;

import dev.tenure.Action;
import dev.tenure.OutOfNativeMemoryException;
import java.io.IOException;
import java.net.UnknownHostException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;

/** Tells the user of a program what went wrong, in a line. */
final class Failures {
  private Failures() {}

  /** Runs a program. Bad input ends it with a message and status 1; a bug keeps its stack trace. */
  static void exitOnBadInput(String name, Action<IOException> program) {
    try {
      program.run();
    } catch (IOException | IllegalArgumentException | OutOfNativeMemoryException failure) {
      System.err.println(name + ": " + why(failure));
      System.exit(1);
    }
  }

  /** Returns the message, completed where the JDK gives only the name of a file or a host. */
  static String why(Exception failure) {
    String message = requireNonNullElse(failure.getMessage(), failure.toString());
    if (failure instanceof NoSuchFileException) {
      return "there is no file " + message;
    }
    if (failure instanceof AccessDeniedException) {
      return "access to " + message + " is denied";
    }
    if (failure instanceof UnknownHostException) {
      return "the host " + message + " cannot be found. Is the network up?";
    }
    return message;
  }
}
