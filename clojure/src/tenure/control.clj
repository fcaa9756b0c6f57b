(ns tenure.control
  "Branches and loops that depend on arrays, and that can be compiled, saved and
  differentiated. Require it `:as control`.

  Operands, state and outputs are *trees*, as in `tenure.graph`. A leaf that is not
  an array is a constant, which every turn and both branches must give alike. In
  a recording each function is called just once, on arrays that have no values."
  (:require
   [tenure.impl.check :as check]
   [tenure.impl.tree :as tree])
  (:import
   (dev.tenure.graph ArrayFunction Control)
   (java.util Objects)))

(defn- flat ^ArrayFunction [f]
  (reify ArrayFunction
    (apply [_ inputs] (f inputs))))

(defn- form-of
  "Returns all of `parts` but its arrays, and the path of each array in order."
  [{:keys [paths leaves] :as parts}]
  (let [by-kind (group-by (comp tree/array? second) (map vector paths leaves))]
    {:hollow (tree/hollow parts)
     :paths (mapv first (by-kind true))
     :constants (into {} (by-kind false))}))

(defn- fill [form arrays]
  (tree/fill (:hollow form) arrays))

(defn- describe [leaves path]
  (cond
    (not (contains? leaves path)) "nothing"
    (tree/array? (leaves path)) "an array"
    :else (check/brief (leaves path))))

(defn- arrays-like
  "Returns the arrays of `value` in the order of `form`, since equal maps may list their keys differently."
  [op rule {:keys [paths constants]} value]
  (let [parts (tree/split value)
        leaves (zipmap (:paths parts) (:leaves parts))
        refuse (fn [path expected]
                 (check/fail op rule ". At " (check/brief path) " there is " (describe leaves path)
                             " in place of " expected ". Whatever varies must be an array."))]
    (doseq [path paths
            :when (not (tree/array? (leaves path)))]
      (refuse path "an array"))
    (doseq [[path constant] constants
            :let [leaf (get leaves path ::absent)]
            :when (not (or (= constant leaf) (Objects/equals constant leaf)))]
      (refuse path (check/brief constant)))
    (doseq [path (keys (apply dissoc leaves (concat paths (keys constants))))]
      (refuse path "nothing"))
    (mapv leaves paths)))

(defn- arrays-like-first
  "As [[arrays-like]], with the form of the first value that the volatile `seen` has met."
  [op rule seen value]
  (when-not @seen
    (vreset! seen (form-of (tree/split value))))
  (arrays-like op rule @seen value))

(defn- verdict [op test]
  (if (tree/array? test)
    test
    (check/expected op "an array of one element as the test" test)))

(def ^:private state-rule "a turn must keep the structure of the state")

(defn branch
  "Returns `(then operands...)` if the one element of the array `test` is nonzero,
  and else `(otherwise operands...)`. The other branch does not run. Where they are
  recorded, both must give one structure, with the same dtypes and ranks."
  [test then otherwise & operands]
  (let [parts (tree/split (vec operands))
        form (form-of parts)
        result (volatile! nil)
        side (fn [f]
               (check/function "branch" f)
               (flat #(arrays-like-first "branch" "both branches must give one structure"
                                         result (apply f (fill form %)))))
        arrays (Control/cond (verdict "branch" test) (side then) (side otherwise) (tree/arrays parts))]
    (fill @result arrays)))

(defn while-loop
  "Replaces `state` by `(body state)` as long as the one element of the array
  `(test state)` is nonzero, and returns the last state. A turn must keep the
  state's structure, dtypes and shapes."
  [test body state]
  (run! #(check/function "while-loop" %) [test body])
  (let [parts (tree/split state)
        form (form-of parts)]
    (fill form (Control/whileLoop (flat #(vector (verdict "while-loop" (test (fill form %)))))
                                  (flat #(arrays-like "while-loop" state-rule form (body (fill form %))))
                                  (tree/arrays parts)))))

(defn scan
  "Calls `(step state slices)` for each position along axis 0 of the arrays in
  `sequences`, with that tree's slices. It gives `[state outputs]`, and either may
  be nil. Returns `[last-state outputs]`, with each output stacked on axis 0."
  [step state sequences]
  (check/function "scan" step)
  (let [[state-parts sequence-parts] (map tree/split [state sequences])
        [state-form slice-form] (map form-of [state-parts sequence-parts])
        state-count (count (:paths state-form))
        output-form (volatile! nil)
        turn (fn [inputs]
               (let [value (step (fill state-form inputs) (fill slice-form (drop state-count inputs)))]
                 (when-not (and (sequential? value) (= 2 (bounded-count 3 value)))
                   (check/expected "scan" "the step to give [state outputs]" value))
                 (into (arrays-like "scan" state-rule state-form (first value))
                       (arrays-like-first "scan" "all turns must give outputs of one structure"
                                          output-form (second value)))))]
    (when (empty? (:paths slice-form))
      (check/expected "scan" "an array among the sequences, such as (nd/arange n)" sequences))
    (let [scanned (Control/scan (flat turn) (tree/arrays state-parts) (tree/arrays sequence-parts))]
      [(fill state-form (.state scanned)) (fill @output-form (.outputs scanned))])))
