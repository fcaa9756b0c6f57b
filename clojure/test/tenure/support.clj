(ns tenure.support
  "What the tests share."
  (:require
   [clojure.java.io :as io]
   [tenure.core :refer [using]])
  (:import
   (dev.tenure.memory Memory)
   (java.io File)))

(defn in-scope
  "A fixture that leaves nothing for the collector, which would disturb later counts."
  [run-test]
  (using (run-test) nil))

(defn resources-left-by [f]
  (let [before (.liveResources (Memory/stats))]
    (f)
    (- (.liveResources (Memory/stats)) before)))

(defn project-file ^File [path]
  (io/file (System/getProperty "tenure.root" ".") path))

(defn temporary-file ^File [suffix]
  (doto (File/createTempFile "tenure" suffix) .deleteOnExit))
