(ns tenure.impl.gradient
  "Differentiates functions of trees."
  {:no-doc true}
  (:require
   [tenure.impl.check :as check]
   [tenure.impl.tree :as tree])
  (:import
   (dev.tenure ND NDArray)
   (dev.tenure.graph ArrayFunction GradientRule Transforms)))

(defn- float-array? [x]
  (and (tree/array? x) (let [dtype (.dtype ^NDArray x)] (or (.isFloat dtype) (.isComplex dtype)))))

(defn outputs
  "Returns the arrays of the value of a function that gives a loss, with that first."
  [op value]
  (when-not (tree/array? (if (sequential? value) (first value) value))
    (check/expected op "an array from the function, or a vector that begins with one" value))
  (tree/arrays value))

(defn variable-test
  "Returns the test for those of `arrays` that have a gradient. Where no array is a
  float it holds for all, so that Java says what is wrong with them."
  [arrays]
  (if (some float-array? arrays) float-array? tree/array?))

(defn- variables
  "Returns that test for `point`, and the arrays that pass it."
  [op point]
  (let [arrays (tree/arrays point)
        variable? (variable-test arrays)]
    (when (empty? arrays)
      (check/expected op "arrays in the first argument" point))
    [variable? (filterv variable? arrays)]))

(defn- substitute
  "Returns `point` with `arrays` for its variables, and `(other leaf)` for the rest."
  [variable? point ^Iterable arrays other]
  (let [remaining (.iterator arrays)]
    (tree/map-leaves (fn [_ leaf] (if (variable? leaf) (.next remaining) (other leaf))) point)))

(defn value-and-grad [op f point args]
  (let [[variable? inputs] (variables op point)
        result (volatile! nil)
        flat (reify ArrayFunction
               (apply [_ watched]
                 (outputs op (vreset! result (tree/settled (apply f (substitute variable? point watched identity) args))))))
        [loss & more] (.apply (Transforms/valueAndGrad flat) inputs)
        [gradients extras] (split-at (count inputs) more)]
    [(tree/with-arrays @result (cons loss extras))
     (substitute variable? point gradients (constantly nil))]))

(defn vjp [f point cotangent]
  (let [[variable? inputs] (variables "vjp" point)
        weights (filterv (comp tree/array? second) (tree/entries cotangent))
        result (volatile! nil)
        flat (reify ArrayFunction
               (apply [_ watched]
                 (let [value (vreset! result (tree/settled (f (substitute variable? point watched identity))))
                       arrays (into {} (filter (comp tree/array? second)) (tree/entries value))]
                   (when-not (= (set (keys arrays)) (set (map first weights)))
                     (check/fail "vjp" "the value has arrays at " (check/brief (keys arrays))
                                 ", but the cotangent at " (check/brief (map first weights))))
                   (mapv (comp arrays first) weights))))
        results (Transforms/vjp flat inputs (mapv second weights))
        by-path (zipmap (map first weights) results)]
    [(tree/map-leaves #(get by-path %1 %2) @result)
     (substitute variable? point (drop (count weights) results) (constantly nil))]))

(defn jvp [f point tangent]
  (let [[variable? inputs] (variables "jvp" point)
        given (into {} (tree/entries tangent))
        seeds (for [[path leaf] (tree/entries point)
                    :when (variable? leaf)]
                (cond
                  (tree/array? (given path)) (given path)
                  (tree/nil-along? given path) (ND/zerosLike leaf)
                  :else (check/fail "jvp" "the tangent has neither an array nor nil at " (check/brief path))))
        result (volatile! nil)
        flat (reify ArrayFunction
               (apply [_ watched]
                 (tree/arrays (vreset! result (tree/settled (f (substitute variable? point watched identity)))))))
        results (.apply (Transforms/jvp flat) (into inputs seeds))
        [values slopes] (split-at (quot (count results) 2) results)]
    [(tree/with-arrays @result values) (substitute tree/array? @result slopes (constantly nil))]))

(defn derivatives
  "Returns the Jacobian, or if `second?` the Hessian, as a tree like `point` or a tree of such trees."
  [op second? f point args]
  (let [[variable? inputs] (variables op point)
        flat (reify ArrayFunction
               (apply [_ watched]
                 (outputs op (apply f (substitute variable? point watched identity) args))))
        like-point #(substitute variable? point % (constantly nil))]
    (if second?
      (like-point (mapv like-point (partition (count inputs) (.apply (Transforms/hessian flat) inputs))))
      (like-point (.apply (Transforms/jacobian flat) inputs)))))

(defn rule-gradients
  "Returns an array for each one in `args`, from the tree that a rule gave."
  [op args gradients]
  (when-not (and (sequential? gradients) (= (count args) (count gradients)))
    (check/expected op "the rule to give a vector with a gradient for each argument" gradients))
  (let [given (into {} (tree/entries (vec gradients)))]
    (for [[path leaf] (tree/entries args)
          :when (tree/array? leaf)]
      (cond
        (tree/array? (given path)) (given path)
        (or (tree/nil-along? given path) (not (float-array? leaf))) (ND/zerosLike leaf)
        :else (check/fail op "the rule gave neither an array nor nil at " (check/brief path))))))

(defn call-with-rule [f rule args]
  (let [result (volatile! nil)
        flat (reify ArrayFunction
               (apply [_ inputs]
                 (tree/arrays (vreset! result (tree/settled (apply f (tree/with-arrays args inputs)))))))
        flat-rule (reify GradientRule
                    (apply [_ inputs outputs cotangents]
                      (vec (rule-gradients "custom-gradient"
                                           args
                                           (rule (tree/with-arrays args inputs)
                                                 (tree/with-arrays @result outputs)
                                                 (tree/with-arrays @result cotangents))))))
        outputs (.apply (Transforms/customGradient flat flat-rule) (tree/arrays args))]
    (tree/with-arrays @result outputs)))
