(ns tenure.train
  "Optimisers over nested maps and vectors of parameters. Require it `:as train`.

  An optimiser is Java's `Optimizer`, and joins the current scope. When it is returned
  from one, its parameters survive with it. It names each float array by its path, as in
  `\"layers.0.weight\"`, and ignores all other leaves."
  (:require
   [tenure.impl.argument :as argument]
   [tenure.impl.check :as check]
   [tenure.impl.files :as files]
   [tenure.impl.gradient :as gradient]
   [tenure.impl.tree :as tree]
   [tenure.schedule :as schedule])
  (:import
   (dev.tenure Generator NDArray)
   (dev.tenure.train Optimizer Optimizer$Builder UpdateRule)
   (java.util.function Predicate Supplier)))

(def ^:private common-options
  [:clip-norm :measure-norm :accumulate :skip-non-finite :scale-loss :groups])

(defn- pair [op what x]
  (if (and (sequential? x) (= 2 (count x))) x (check/expected op what x)))

(defn- rule-of
  "Returns a builder with the settings that a group may have too."
  ^Optimizer$Builder [op begin {:keys [learning-rate momentum nesterov betas epsilon weight-decay schedule]}]
  (let [number #(argument/->double op %)
        [beta1 beta2] (some->> betas (pair op "two betas"))
        ^Optimizer$Builder builder (begin (number learning-rate))]
    (cond-> builder
      (some? momentum) (.momentum (number momentum))
      (some->> nesterov (argument/->flag op)) (.nesterov (number momentum))
      (some? betas) (.betas (number beta1) (number beta2))
      (some? epsilon) (.epsilon (number epsilon))
      (some? weight-decay) (.weightDecay (number weight-decay))
      (some? schedule) (.schedule (schedule/->schedule op schedule)))))

(defn- build [op begin own-options parameters learning-rate options]
  (check/options op (concat own-options [:schedule] common-options) options)
  (let [{:keys [clip-norm measure-norm accumulate skip-non-finite scale-loss groups]} options
        settings (assoc options :learning-rate learning-rate)
        builder (rule-of op begin settings)
        named (tree/by-name op (gradient/variable-test (tree/arrays parameters)) parameters)
        paths (into {} (for [[path leaf] (tree/entries parameters)
                             :when (tree/array? leaf)]
                         [(tree/name-of op path) path]))
        flag #(some->> % (argument/->flag op))
        [scale patience] (when-not (or (nil? scale-loss) (boolean? scale-loss))
                           (pair op "true, or a scale and a number of steps" scale-loss))]
    (doseq [group groups]
      (check/options op (concat [:where :learning-rate :schedule] own-options) group)
      (let [member? (check/function op (:where group))]
        (.group builder
                (reify Predicate (test [_ text] (boolean (member? (paths text)))))
                (rule-of op begin (merge settings group)))))
    (-> builder
        (cond-> (some? clip-norm) (.clipNorm (argument/->double op clip-norm))
                (flag measure-norm) (.measureNorm)
                (some? accumulate) (.accumulate (argument/->int op accumulate))
                (flag skip-non-finite) (.skipNonFinite)
                (true? scale-loss) (.scaleLoss)
                scale (.scaleLoss (argument/->double op scale) (argument/->long op patience)))
        (.build named))))

(defn sgd
  "Makes an optimiser of `parameters` that does stochastic gradient descent.

  Options: `:momentum` (default 0), `:nesterov` (default false), `:weight-decay` (default 0).

  Every optimiser also takes these:

  - `:schedule`, a function from the steps taken to a factor of the rate. See `tenure.schedule`.
  - `:groups`, a vector of maps. The parameters whose paths pass a map's `:where` take its
    `:learning-rate`, `:schedule` and options of the rule in place of the optimiser's.
  - `:clip-norm`, the most that the joint norm of the gradients may be.
  - `:measure-norm`, for [[gradient-norm]].
  - `:accumulate`, the number of calls whose gradients make one step.
  - `:skip-non-finite`, which skips a step whose gradients are not all finite.
  - `:scale-loss`, for float16: true, or `[first-scale steps-until-it-doubles]`."
  {:arglists '([parameters learning-rate options?])}
  (^Optimizer [parameters learning-rate]
   (sgd parameters learning-rate nil))
  (^Optimizer [parameters learning-rate options]
   (build "sgd" Optimizer/sgd [:momentum :nesterov :weight-decay] parameters learning-rate options)))

(defn adamw
  "Makes an optimiser of `parameters` that does AdamW.

  Options: `:betas` (default [0.9 0.999]), `:epsilon` (default 1e-8),
  `:weight-decay` (default 0.01), `:clip-norm`, and the others that [[sgd]] lists for every optimiser."
  {:arglists '([parameters learning-rate options?])}
  (^Optimizer [parameters learning-rate]
   (adamw parameters learning-rate nil))
  (^Optimizer [parameters learning-rate options]
   (build "adamw" Optimizer/adamW [:betas :epsilon :weight-decay] parameters learning-rate options)))

(defn adam
  "As [[adamw]], but its `:weight-decay` is added to the gradient, and is 0 by default."
  {:arglists '([parameters learning-rate options?])}
  (^Optimizer [parameters learning-rate]
   (adam parameters learning-rate nil))
  (^Optimizer [parameters learning-rate options]
   (build "adam" Optimizer/adam [:betas :epsilon :weight-decay] parameters learning-rate options)))

(defn custom
  "Makes an optimiser of `parameters` with your own `rule`. For each parameter it keeps an
  array under each key in `state`, which begins as zeros.

  `rule` takes a map of arrays: those under their keys, with the `:parameter`, its `:gradient`,
  the `:learning-rate`, and the `:step` counted from 1. It gives a map with the next
  `:parameter` and the next of each array of the state. The options are those that [[sgd]]
  lists for every optimiser."
  {:arglists '([parameters learning-rate state rule options?])}
  (^Optimizer [parameters learning-rate state rule]
   (custom parameters learning-rate state rule nil))
  (^Optimizer [parameters learning-rate state rule options]
   (check/function "custom" rule)
   (when (some #{:parameter :gradient :learning-rate :step} state)
     (check/expected "custom" "keys for the state that a rule is not given anyway" state))
   (let [flat (reify UpdateRule
                (next [_ parameter gradient arrays rate step]
                  (let [given (rule (assoc (zipmap state arrays)
                                           :parameter parameter :gradient gradient :learning-rate rate :step step))
                        after #(check/instance "custom" NDArray (str "the rule to give an array under " %) (get given %))
                        ;; One may be another array of the state, which is about to change.
                        copies (mapv #(.copy ^NDArray (after %)) (cons :parameter state))]
                    (dorun (map #(.assign ^NDArray %1 ^NDArray %2) arrays (rest copies)))
                    (first copies))))]
     (build "custom" #(Optimizer/custom % (mapv (partial check/->name "custom") state) flat) []
            parameters learning-rate options))))

(defn- ->optimizer ^Optimizer [op x]
  (check/instance op Optimizer "an optimiser" x))

(defn minimize!
  "Takes one step down the gradient of `(apply f args)`, a float array of one
  element that `f` computes from the parameters. Returns that loss, as it was
  before the step. The first loss that uses no parameter logs a warning.

  `f` may instead give a vector that begins with the loss and goes on with any trees,
  such as predictions. Then that vector is returned."
  [optimizer f & args]
  (check/function "minimize!" f)
  (let [result (volatile! nil)
        step (.minimizeWithExtras (->optimizer "minimize!" optimizer)
                                  (reify Supplier
                                    (get [_]
                                      (gradient/outputs "minimize!" (vreset! result (tree/settled (apply f args)))))))]
    (tree/with-arrays @result (cons (.loss step) (.extras step)))))

(defn update!
  "Takes one step with `gradients`, a tree like that of the parameters. Returns nil."
  [optimizer gradients]
  (.update (->optimizer "update!" optimizer) (tree/by-name "update!" any? gradients)))

(defn flush!
  "Takes a step on the gradients that have been accumulated since the last. Returns nil."
  [optimizer]
  (.flush (->optimizer "flush!" optimizer)))

(defn scaled
  "Returns `loss` times the scale of `:scale-loss`. [[update!]] takes the gradient of that."
  ^NDArray [optimizer loss]
  (.scaled (->optimizer "scaled" optimizer) (argument/existing-array "scaled" loss)))

(defn loss-scale
  "Returns what the next loss is multiplied by."
  ^double [optimizer]
  (.lossScale (->optimizer "loss-scale" optimizer)))

(defn gradient-norm
  "Returns the joint norm of the last step's gradients, before they were clipped."
  ^double [optimizer]
  (.gradientNorm (->optimizer "gradient-norm" optimizer)))

(defn skipped-steps
  "Returns how many steps were skipped since their gradients were not finite."
  ^long [optimizer]
  (.skippedSteps (->optimizer "skipped-steps" optimizer)))

(defn learning-rate
  "Returns the learning rate of the next step."
  ^double [optimizer]
  (.learningRate (->optimizer "learning-rate" optimizer)))

(defn set-learning-rate!
  "Changes the learning rate, and returns `optimizer`. A compiled step needs no new trace."
  ^Optimizer [optimizer learning-rate]
  (.setLearningRate (->optimizer "set-learning-rate!" optimizer)
                    (argument/->double "set-learning-rate!" learning-rate)))

(defn steps
  "Returns how many steps `optimizer` has taken, those before a restored checkpoint included."
  ^long [optimizer]
  (.steps (->optimizer "steps" optimizer)))

(defn- ->generators ^Generator/1 [op generators]
  (into-array Generator (map #(argument/->generator op %) generators)))

(defn save
  "Writes one safetensors file with the parameters, the state of `optimizer`, and
  the positions of any `generators` that the run draws from. It has a checksum."
  [file optimizer & generators]
  (.save (->optimizer "save" optimizer) (files/->path "save" file) (->generators "save" generators)))

(defn restore!
  "Assigns what [[save]] wrote to the parameters, `optimizer` and `generators`. A
  file that is damaged, or does not fit them, throws `FormatException` and changes
  nothing."
  [file optimizer & generators]
  (.restore (->optimizer "restore!" optimizer)
            (files/->path "restore!" file)
            (->generators "restore!" generators)))
