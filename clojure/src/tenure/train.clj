(ns tenure.train
  "Optimisers over nested maps and vectors of parameters. Require it `:as train`.

  An optimiser is Java's `Optimizer`, and joins the current scope. It names each
  array by its path, as in `\"layers.0.weight\"`, and ignores all other leaves."
  (:require
   [clojure.string :as str]
   [tenure.impl.argument :as argument]
   [tenure.impl.check :as check]
   [tenure.impl.files :as files]
   [tenure.impl.tree :as tree])
  (:import
   (dev.tenure Generator)
   (dev.tenure.train Optimizer Optimizer$Builder)
   (java.util Map)
   (java.util.function Supplier)))

(defn- path-name [op path]
  (str/join "." (map #(if (integer? %) % (argument/->name op %)) path)))

(defn- by-path ^Map [op arrays]
  (let [{:keys [paths leaves]} (tree/split arrays)]
    (reduce (fn [named [path x]]
              (let [text (path-name op path)]
                (when (contains? named text)
                  (check/fail op "two arrays have the name " (pr-str text)))
                (assoc named text x)))
            {}
            (filter (comp tree/array? second) (map vector paths leaves)))))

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
        (.build (by-path op parameters)))))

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
  (if (instance? Optimizer x) x (check/expected op "an optimiser" x)))

(defn minimize!
  "Takes one step down the gradient of `(apply f args)`, a float array of one
  element that `f` computes from the parameters. Returns that loss, as it was
  before the step. The first loss that uses no parameter logs a warning."
  [optimizer f & args]
  (check/function "minimize!" f)
  (.minimize (->optimizer "minimize!" optimizer)
             (reify Supplier
               (get [_] (argument/existing-array "minimize!" (apply f args))))))

(defn update!
  "Takes one step with `gradients`, a tree like that of the parameters. Returns nil."
  [optimizer gradients]
  (.update (->optimizer "update!" optimizer) (by-path "update!" gradients)))

(defn set-learning-rate!
  "Changes the learning rate, and returns `optimizer`. A compiled step needs no new trace."
  [optimizer learning-rate]
  (.setLearningRate (->optimizer "set-learning-rate!" optimizer)
                    (argument/->double "set-learning-rate!" learning-rate)))

(defn steps
  "Returns how many steps `optimizer` has taken, those before a restored checkpoint included."
  [optimizer]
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
