(ns tenure.impl.operator
  "Finds the Java operators behind functions."
  {:no-doc true}
  (:require
   [tenure.impl.check :as check])
  (:import
   (dev.tenure.graph Operator)
   (java.util Collection)))

(defn bound
  "Returns the `:operators` of the options for loading a file."
  ^Collection [op options]
  (check/options op [:operators] options)
  (let [given (:operators options)]
    (when-not (or (nil? given) (instance? Collection given))
      (check/expected op "a collection of operators" given))
    (mapv #(check/instance op Operator "an operator" (::operator (meta %) %)) given)))
