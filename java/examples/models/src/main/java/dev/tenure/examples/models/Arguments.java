package dev.tenure.examples.models;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A command line: some words, and options of the form {@code --name VALUE} among them. */
record Arguments(List<String> words, Map<String, String> options) {
  /** Throws, with the usage, unless there are so many words and no other options than these. */
  static Arguments parse(List<String> line, int wordCount, Set<String> names, String usage) {
    return parse(line, wordCount, wordCount, names, usage);
  }

  static Arguments parse(List<String> line, int fewest, int most, Set<String> names, String usage) {
    List<String> words = new ArrayList<>();
    Map<String, String> options = new HashMap<>();
    for (Iterator<String> rest = line.iterator(); rest.hasNext(); ) {
      String word = rest.next();
      if (names.contains(word) && rest.hasNext()) {
        options.put(word, rest.next());
      } else if (word.matches("--\\w\\S*")) {
        String problem = names.contains(word) ? " needs a value" : " is not an option";
        throw new IllegalArgumentException(word + problem + ". Usage: " + usage);
      } else {
        words.add(word);
      }
    }
    if (words.size() < fewest || words.size() > most) {
      throw new IllegalArgumentException("wrong number of arguments. Usage: " + usage);
    }
    return new Arguments(words, options);
  }

  String text(String option, String fallback) {
    return options.getOrDefault(option, fallback);
  }

  double number(String option, double fallback) {
    String value = text(option, Double.toString(fallback));
    if (!value.matches("\\d{1,6}(\\.\\d*)?|\\.\\d+")) {
      throw new IllegalArgumentException(
          option + " takes a number such as 0.7, not '" + value + "'");
    }
    return Double.parseDouble(value);
  }

  int count(String option, int fallback) {
    String value = text(option, Integer.toString(fallback));
    if (!value.matches("[1-9]\\d{0,8}")) {
      throw new IllegalArgumentException(option + " takes a positive count, not '" + value + "'");
    }
    return Integer.parseInt(value);
  }
}
