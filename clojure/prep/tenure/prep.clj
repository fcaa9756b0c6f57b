(ns tenure.prep
  "The step that deps.edn runs once in a checkout that is a git dependency."
  (:require
   [clojure.java.process :as process]))

(defn build-jar
  "Builds the Java API, the native library and the Clojure classes, which takes a JDK and Rust."
  [_]
  (process/exec {:out :inherit :err :inherit}
                "bash" "dev" "--no-daemon" "--quiet" ":tenure:gitDependencyJar" ":tenure-clojure:compileClojure"))
