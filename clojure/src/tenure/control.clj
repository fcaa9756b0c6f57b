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
   (dev.tenure.graph ArrayFunction Control)))

(defn- flat ^ArrayFunction [f]
  (reify ArrayFunction
    (apply [_ inputs] (f inputs))))

(defn- arrays-like-first
  "As `tree/arrays-like`, with the first value that the volatile `seen` has met as the model."
  [op rule seen value]
  (when (= ::none @seen)
    (vreset! seen (tree/settled value)))
  (tree/arrays-like op rule @seen value))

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
  (let [operands (vec operands)
        result (volatile! ::none)
        side (fn [f]
               (check/function "branch" f)
               (flat #(arrays-like-first "branch" "both branches must give one structure"
                                         result (apply f (tree/with-arrays operands %)))))
        arrays (Control/cond (verdict "branch" test) (side then) (side otherwise) (tree/arrays operands))]
    (tree/with-arrays @result arrays)))

(defn while-loop
  "Replaces `state` by `(body state)` as long as the one element of the array
  `(test state)` is nonzero, and returns the last state. A turn must keep the
  state's structure, dtypes and shapes."
  [test body state]
  (run! #(check/function "while-loop" %) [test body])
  (let [fill #(tree/with-arrays state %)]
    (fill (Control/whileLoop (flat #(vector (verdict "while-loop" (test (fill %)))))
                             (flat #(tree/arrays-like "while-loop" state-rule state (body (fill %))))
                             (tree/arrays state)))))

(defn scan
  "Calls `(step state slices)` for each position along axis 0 of the arrays in
  `sequences`, with that tree's slices. It gives `[state outputs]`, and either may
  be nil. Returns `[last-state outputs]`, with each output stacked on axis 0."
  [step state sequences]
  (check/function "scan" step)
  (let [[state-arrays sequence-arrays] (map tree/arrays [state sequences])
        outputs (volatile! ::none)
        turn (fn [inputs]
               (let [value (step (tree/with-arrays state inputs)
                                 (tree/with-arrays sequences (drop (count state-arrays) inputs)))]
                 (when-not (and (sequential? value) (= 2 (bounded-count 3 value)))
                   (check/expected "scan" "the step to give [state outputs]" value))
                 (into (tree/arrays-like "scan" state-rule state (first value))
                       (arrays-like-first "scan" "all turns must give outputs of one structure"
                                          outputs (second value)))))]
    (when (empty? sequence-arrays)
      (check/expected "scan" "an array among the sequences, such as (nd/arange n)" sequences))
    (let [scanned (Control/scan (flat turn) state-arrays sequence-arrays)]
      [(tree/with-arrays state (.state scanned)) (tree/with-arrays @outputs (.outputs scanned))])))
