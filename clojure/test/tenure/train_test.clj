(ns tenure.train-test
  (:require
   [clojure.test :refer [are deftest is use-fixtures]]
   [tenure.array :as nd]
   [tenure.graph :as graph]
   [tenure.schedule :as schedule]
   [tenure.support :refer [in-scope temporary-file]]
   [tenure.train :as train])
  (:import
   (dev.tenure ArgumentException)))

(use-fixtures :each in-scope)

(defn- model []
  {:layers [{:w (nd/array [1.0 2.0])}] :activation :relu})

(defn- weights [model]
  (get-in model [:layers 0 :w]))

(defn- loss [model x]
  (nd/sum (nd/* (weights model) x)))

(deftest both-kinds-of-step-follow-the-formula
  (let [m (model)
        optimizer (train/sgd m 0.5 {:momentum 0.5})
        x (nd/array [2.0 4.0])]
    (is (= 10.0 (nd/->clj (train/minimize! optimizer loss m x))))
    (is (= [0.0 0.0] (nd/->clj (weights m))))
    (train/update! (train/set-learning-rate! optimizer 1) ((graph/grad loss) m x))
    (is (= [-3.0 -6.0] (nd/->clj (weights m))))
    (is (= 2 (train/steps optimizer)))))

(deftest a-checkpoint-names-paths-and-resumes
  (let [m (model)
        random (nd/generator 1)
        settings {:betas [0.5 0.75] :epsilon 0.125 :weight-decay 0.25 :clip-norm 2}
        optimizer (train/adamw m 0.1 settings)
        step! (graph/compile #(train/minimize! optimizer loss m (nd/normal random 2)))
        three-losses #(mapv nd/->clj (repeatedly 3 step!))
        file (temporary-file ".safetensors")]
    (step!)
    (train/save file optimizer random)
    (is (= [(nd/->clj (weights m)) 0.5 0.75 0.125 0.25 2.0]
           (map (comp nd/->clj (nd/load-all file))
                (cons "layers.0.w"
                      (map #(str "optimizer." %) '[beta1 beta2 epsilon weightDecay clipNorm])))))
    (let [expected (three-losses)]
      (train/restore! file optimizer random)
      (is (= expected (three-losses))))))

(deftest misuse-is-named
  (let [m (model)]
    (are [message form] (thrown-with-msg? ArgumentException message form)
      #"unknown option :momentum" (train/adamw m 0.1 {:momentum 0.9})
      #"two betas" (train/adamw m 0.1 {:betas 0.9})
      #"a number" (train/sgd m "fast")
      #"no parameters" (train/sgd {:w [1.0 2.0]} 0.1)
      #"name \"a.b\"" (train/sgd {:a {:b (nd/ones 1)} "a.b" (nd/ones 1)} 0.1)
      #"an optimiser" (train/steps m)
      #"expected an array" (train/minimize! (train/sgd m 0.1) (constantly 1.0))
      #"'layers.0.w' has no gradient" (train/update! (train/sgd m 0.1) {:layers []}))))

(deftest a-loss-may-come-with-extras-and-integers-are-passed-over
  (doseq [prepare [identity graph/compile]]
    (let [m (assoc (model) :ids (nd/array [1 0]))
          optimizer (train/sgd m 1)
          f (fn [x] [(loss m x) {:picked (nd/get (weights m) (:ids m)) :own (weights m) :tag :kept}])
          [value {:keys [picked own tag]}] ((prepare #(train/minimize! optimizer f %)) (nd/array [1.0 1.0]))]
      (is (= [3.0 [2.0 1.0] [1.0 2.0] [0.0 1.0]] (map nd/->clj [value picked own (weights m)])))
      (is (= [:kept 1.0] [tag (train/learning-rate optimizer)])))))

(deftest groups-schedules-and-accumulation-are-options
  (let [m {:w (nd/array 0.0) :layers [{:bias (nd/array 0.0)}]}
        optimizer (train/sgd m 1 {:groups [{:where #(= :bias (peek %)) :learning-rate 4}]
                                  :schedule (schedule/after-warmup (constantly 1) 2)
                                  :accumulate 2
                                  :scale-loss [8 100]})
        step! (graph/compile (fn [x] (train/minimize! optimizer #(nd/* x (nd/+ (:w m) (-> m :layers first :bias))))))]
    (run! #(step! (nd/array %)) [1.0 3.0 ##NaN 1.0 5.0])
    (train/flush! optimizer)
    (is (= [-6.0 -24.0] (map nd/->clj [(:w m) (-> m :layers first :bias)])))
    (is (= [2 1 4.0] ((juxt train/steps train/skipped-steps train/loss-scale) optimizer)))
    (is (< 7.07 (train/gradient-norm optimizer) 7.08))))

(deftest a-rule-of-ones-own-takes-and-gives-a-map
  (let [w (nd/array 0.0)
        late (fn [{:keys [parameter gradient learning-rate previous]}]
               {:parameter (nd/- parameter (nd/* learning-rate previous)) :previous gradient})
        optimizer (train/custom {:w w} 2 [:previous] late)]
    (run! #(train/update! optimizer {:w (nd/array %)}) [1.0 10.0 100.0])
    (is (= -22.0 (nd/->clj w)))))

(deftest schedules-are-functions
  (are [expected f] (= expected (map f (range 4)))
    [1.0 0.5 0.0 0.0] (schedule/cosine 2 0)
    [0.0 0.5 0.0 0.5] (schedule/restarting (schedule/linear 2 0 1) 2)
    [1.0 0.5 1.0 0.25] (schedule/then (schedule/exponential 1 0.5) 2 (schedule/milestones 0.25 [1]))))
