(ns tenure.impl.callable
  "A `Symbol` that is also a function."
  {:no-doc true}
  (:import
   (clojure.lang ArityException IFn)
   (dev.tenure.internal.lang SymbolView)))

(defn symbol-of
  "Returns the same resource as `sym`, which calls `(run sym inputs)` when it is called."
  [run sym]
  (let [call (fn [args]
               (when-not (= 1 (count args))
                 (throw (ArityException. (count args) "a symbol, which takes one map of inputs")))
               (run sym (first args)))]
    (proxy [SymbolView IFn] [sym]
      (invoke [& args] (call args))
      (applyTo [args] (call args)))))
