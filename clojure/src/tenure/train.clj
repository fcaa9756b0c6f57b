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
   [tenure.impl.tree :as tree])
  (:import
   (dev.tenure Generator)
   (dev.tenure.train Optimizer Optimizer$Builder)
   (java.util.function Supplier)))

(defn- build [op ^Optimizer$Builder builder parameters options]
  (let [{:keys [momentum betas epsilon weight-decay clip-norm]} options
        number #(argument/->double op %)]
    (when-not (or (nil? betas) (and (sequential? betas) (= 2 (count betas))))
      (check/expected op "two betas" betas))
    (-> builder
        (cond-> (some? momentum) (.momentum (number momentum))
                (some? betas) (.betas (number (first betas)) (number (second betas)))
                (some? epsilon) (.epsilon (number epsilon))
                (some? weight-decay) (.weightDecay (number weight-decay))
                (some? clip-norm) (.clipNorm (number clip-norm)))
        (.build (tree/by-name op (gradient/variable-test (tree/arrays parameters)) parameters)))))

(defn sgd
  "Makes an optimiser of `parameters` that does stochastic gradient descent.

  Options: `:momentum` (default 0), `:weight-decay` (default 0), `:clip-norm`."
  {:arglists '([parameters learning-rate options?])}
  (^Optimizer [parameters learning-rate]
   (sgd parameters learning-rate nil))
  (^Optimizer [parameters learning-rate options]
   (check/options "sgd" [:momentum :weight-decay :clip-norm] options)
   (build "sgd" (Optimizer/sgd (argument/->double "sgd" learning-rate)) parameters options)))

(defn adamw
  "Makes an optimiser of `parameters` that does AdamW.

  Options: `:betas` (default [0.9 0.999]), `:epsilon` (default 1e-8),
  `:weight-decay` (default 0.01), `:clip-norm`."
  {:arglists '([parameters learning-rate options?])}
  (^Optimizer [parameters learning-rate]
   (adamw parameters learning-rate nil))
  (^Optimizer [parameters learning-rate options]
   (check/options "adamw" [:betas :epsilon :weight-decay :clip-norm] options)
   (build "adamw" (Optimizer/adamW (argument/->double "adamw" learning-rate)) parameters options)))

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
