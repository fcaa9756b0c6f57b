(ns tenure.operator
  "Operations whose kernels are Clojure code. Require it `:as op`.

  A *spec* is a map of a `:dtype` and a `:shape`. A kernel gets the *elements* of each
  array, which serve only on its thread and until it returns."
  (:require
   [tenure.impl.argument :as argument]
   [tenure.impl.check :as check]
   [tenure.impl.dtype :as dtype]
   [tenure.impl.gradient :as gradient]
   [tenure.impl.operator :as impl])
  (:import
   (dev.tenure ArraySpec)
   (dev.tenure.graph Elements GradientRule Operator Operator$Kernel Operator$Specs)))

(defn- spec->map [^ArraySpec spec]
  {:dtype (dtype/->keyword (.dtype spec)) :shape (vec (.toArray (.shape spec)))})

(defn- map->spec [op {:keys [dtype shape] :as spec}]
  (when-not (and (map? spec) (some? shape))
    (check/expected op "a spec, which has a :dtype and a :shape" spec))
  (ArraySpec/of (dtype/coerce op dtype) (argument/->sizes op shape)))

(defn- specs ^Operator$Specs [op f]
  (check/function op f)
  (reify Operator$Specs
    (of [_ inputs]
      (let [declared (f (mapv spec->map inputs))]
        (when-not (sequential? declared)
          (check/expected op "a vector of specs" declared))
        (mapv #(map->spec op %) declared)))))

(defn operator
  "Returns a function of arrays, which gives its one output or a vector of several. It works
  wherever an operation does. Plans and saved symbols call it by `op-name`.

  - `(:outputs parts)` takes the vector of the inputs' specs, and gives that of the outputs.
  - `(:scratch parts)` likewise declares working memory. It is optional.
  - `(:kernel parts)` takes three vectors of elements: inputs, outputs and scratch. The last
    two begin as zeros.
  - `(:gradient parts)` takes three vectors of arrays: inputs, outputs and their cotangents.
    It gives a gradient for each input, where nil stands for zero. It is optional."
  [op-name {:keys [outputs scratch kernel gradient] :as parts}]
  (check/options "operator" [:outputs :scratch :kernel :gradient] parts)
  (let [op (check/->name "operator" op-name)
        _ (run! #(check/function op %) (cons kernel (some-> gradient vector)))
        built (-> (Operator/named op)
                  (.outputs (specs op outputs))
                  (.scratch (specs op (or scratch (constantly []))))
                  (.kernel (reify Operator$Kernel
                             (run [_ in out room] (kernel (vec in) (vec out) (vec room)))))
                  (cond-> gradient (.gradient (reify GradientRule
                                                (apply [_ x y dy]
                                                  (vec (gradient/rule-gradients op (vec x) (gradient (vec x) (vec y) (vec dy))))))))
                  (.build))]
    (with-meta (fn [& inputs]
                 (let [results (.apply built (mapv #(argument/existing-array op %) inputs))]
                   (if (next results) (vec results) (first results))))
      {::impl/operator built})))

(defn spec
  "Returns the `:dtype` and the `:shape` of some elements."
  [^Elements elements]
  (spec->map (.spec elements)))

(defn size
  "Returns the number of some elements."
  ^long [^Elements elements]
  (.size elements))

(defn get-double
  "Returns the element at a row-major `index`, as a double."
  ^double [^Elements elements ^long index]
  (.getDouble elements index))

(defn set-double!
  "Sets the element at a row-major `index`, and returns nil."
  [^Elements elements ^long index ^double value]
  (.setDouble elements index value))

(defn get-long
  "Returns the element at a row-major `index`, as a long."
  ^long [^Elements elements ^long index]
  (.getLong elements index))

(defn set-long!
  "Sets the element at a row-major `index`, and returns nil."
  [^Elements elements ^long index ^long value]
  (.setLong elements index value))

(defmacro ^:private copy [op method elements start array]
  (let [branch (fn [type]
                 (let [typed (with-meta (gensym "array") {:tag type})]
                   [`(instance? ~type ~array)
                    `(let [~typed ~array] (~method ~elements ~start ~typed 0 (alength ~typed)))]))]
    `(cond ~@(mapcat branch '[float/1 double/1 long/1 int/1 byte/1])
           :else (check/expected ~op "an array of floats, doubles, longs, ints or bytes" ~array))))

(defn copy-to!
  "Fills a primitive array with the elements from `start` on, and returns it."
  [^Elements elements ^long start target]
  (copy "copy-to!" .copyTo elements start target)
  target)

(defn copy-from!
  "Sets the elements from `start` on to all those of a primitive array, and returns nil."
  [^Elements elements ^long start source]
  (copy "copy-from!" .copyFrom elements start source))
