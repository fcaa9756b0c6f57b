(ns tenure.impl.check
  "Rejects bad arguments. Throughout, `op` is the name of the function that the user called."
  {:no-doc true}
  (:require
   [clojure.string :as str])
  (:import
   (dev.tenure ArgumentException)
   (java.util Collections Map WeakHashMap)))

;; Tenure's exceptions are Java's, and have no place for Clojure data.
(defonce ^Map details (Collections/synchronizedMap (WeakHashMap.)))

(defn detailed
  "Returns the exception `e`, with `data` as its details unless it has some."
  [e data]
  (.putIfAbsent details e data)
  e)

(defn fail [op & message]
  (throw (detailed (ArgumentException. (apply str op ": " message)) {:operation op})))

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

(defn instance
  "Returns `x` if it is of the class `type`, which a message calls `what`."
  [op type what x]
  (if (instance? type x) x (expected op what x)))

(defn ->name ^String [op x]
  (cond
    (string? x) x
    (keyword? x) (str (symbol x))
    :else (expected op "a string or a keyword as a name" x)))

(defn options
  "Throws unless `given` is nil, or a map whose keys are all in the sequence `known`."
  [op known given]
  (when (some? given)
    (when-not (map? given)
      (expected op "a map of options" given))
    (when-some [[k] (seq (remove (set known) (keys given)))]
      (fail op "unknown option " (brief k) ". It takes " (str/join ", " known) "."))))
