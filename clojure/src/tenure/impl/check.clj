(ns tenure.impl.check
  "Rejects bad arguments. Throughout, `op` is the name of the function that the user called."
  {:no-doc true}
  (:require
   [clojure.string :as str])
  (:import
   (dev.tenure ArgumentException)))

(defn fail [op & message]
  (throw (ArgumentException. (apply str op ": " message))))

(defn brief
  "Prints `value` for a message, however long or deep it is."
  [value]
  (binding [*print-length* 8
            *print-level* 3]
    (pr-str value)))

(defn expected [op what value]
  (fail op "expected " what ", not " (brief value)))

(defn function [op f]
  (if (ifn? f) f (expected op "a function" f)))

(defn options
  "Throws unless `given` is nil, or a map whose keys are all in the vector `known`."
  [op known given]
  (when (some? given)
    (when-not (map? given)
      (expected op "a map of options" given))
    (doseq [k (keys given)
            :when (not-any? #(= k %) known)]
      (fail op "unknown option " (brief k) ". It takes " (str/join ", " known) "."))))
