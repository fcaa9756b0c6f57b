(ns tenure.loop-test
  "What survives a scope or a turn of a loop."
  (:require
   [clojure.test :refer [are deftest is use-fixtures]]
   [tenure.array :as nd]
   [tenure.core :as core :refer [unscoped using using-loop using-named with-let with-workspace]]
   [tenure.graph :as graph]
   [tenure.memory :as memory]
   [tenure.support :refer [in-scope resources-left-by temporary-file]]
   [tenure.train :as train])
  (:import
   (dev.tenure ArgumentException ClosedResourceException ResourceHolder)))

(use-fixtures :each in-scope)

(defn- live [] (:live-resources (memory/stats)))

(deftest a-result-is-found-in-reduced
  (is (= [1.0] (nd/->clj (reduce (fn [a _] (using (reduced (nd/+ a 1)))) (nd/zeros 1) [1 2])))))

(deftest what-is-realised-already-does-not-count-as-lazy
  (let [n 1000001
        large (vec (range n))]
    (are [form] (= n (count (using form)))
      (doall (map inc (range n)))
      (doall (take n (iterate inc 0)))
      (doall (concat [:first] (rest large)))
      (vals (zipmap large large))))
  (let [cell (promise)
        ring (lazy-seq (cons 1 @cell))]
    (deliver cell ring)
    (dorun 5 ring)
    (is (thrown-with-msg? ArgumentException #"endless" (using ring)))))

(deftest a-collection-that-was-returned-before-is-still-searched-where-it-can-change
  (let [words (zipmap (map str (range 1000)) (range))
        slot (object-array 1)
        cell (atom nil)
        value {:words words :slot (assoc words :slot slot) :cell (assoc words :holder (reify ResourceHolder (resources [_] [@cell])))}]
    (dotimes [_ 3]
      (is (= 3 (resources-left-by #(using (aset slot 0 (nd/ones 1))
                                          (reset! cell (nd/ones 1))
                                          [value words (assoc words :x (nd/ones 1))])))))))

(defn- namespace-file [forms]
  (let [ns-name (gensym "loaded")]
    [ns-name
     (str (doto (temporary-file ".clj")
            (spit (apply pr-str (list 'ns ns-name '(:require [tenure.array :as nd])) forms))))]))

(deftest a-namespace-that-a-scope-loads-keeps-its-arrays
  (doseq [around [#(using (%))
                  #(with-workspace :loading (%))
                  #(using-loop [n 0] (if (zero? n) (do (%) (recur 1)) n))
                  #(is (thrown? ArithmeticException (using (%) (throw (ArithmeticException.)))))
                  #((graph/grad (fn [x] (%) (nd/sum x))) (nd/ones 1))]
          :let [[ns-name file] (namespace-file '[(def table (nd/* 2 (nd/eye 1)))
                                                 (def ^:private cache (atom {:a (nd/ones 1)}))
                                                 (def naturals (range))
                                                 (let [w (nd/ones 1)] (defn scale [x] (nd/* x w)))])
                value #(deref (ns-resolve ns-name %))]]
    (using (around #(do (load-file file) (value 'table))) nil)
    (is (= [[[2.0]] [1.0] [3.0]]
           (map nd/->clj [(value 'table) (:a @(value 'cache)) ((value 'scale) 3)])))))

(deftest a-cache-filled-in-a-scope-names-the-cause-and-the-cure
  (let [lazy (delay (nd/ones 1))
        remembered (memoize nd/ones)
        safe (delay (unscoped (nd/ones 1)))]
    ((graph/grad #(nd/sum (nd/* % @lazy @safe))) (nd/ones 1))
    (using-named :request (remembered 1) nil)
    (is (thrown-with-msg? ClosedResourceException #"scope 'grad' freed.*a delay.*unscoped" (nd/exp @lazy)))
    (is (thrown-with-msg? ClosedResourceException #"scope 'request' freed.*memoize.*unscoped" (nd/exp (remembered 1))))
    (is (nd/equal? @safe [1]))
    (nd/close! @safe)))

(deftest a-compiled-function-keeps-what-it-has-captured
  (are [form] (let [f (with-let [w (nd/ones 1) _ (nd/ones 5)] form)]
                (= [[2.0] [2.0 2.0]] (map #(nd/->clj (f (nd/ones %))) [1 2])))
    (graph/compile #(nd/+ % w))
    (doto (graph/compile #(nd/+ % w)) (apply [w]))
    (with-meta (graph/compile (partial nd/+ w)) {:a 1})
    (let [model (atom {:layers [w]})] (graph/compile #(nd/+ % (first (:layers @model)))))
    (let [ws (map identity (repeat w))] (graph/compile #(nd/+ % (first ws))))
    (let [model (ref w)] (graph/compile #(nd/+ % @model)))
    (let [model (reify clojure.lang.IDeref (deref [_] w))] (graph/compile #(nd/+ % @model)))
    (graph/compile (graph/grad #(nd/sum (nd/* % w 2))))
    (graph/compile (comp identity (graph/compile #(nd/+ % w)))))
  (is (= 1 (resources-left-by #(with-let [w (nd/ones 1) _ (nd/ones 5)] (graph/compile (fn [] w)))))))

(deftest an-optimiser-keeps-its-parameters
  (let [kept (promise)
        optimizer (with-let [w (nd/ones 1)] (deliver kept w) (train/sgd {:w w} 0.5))
        step! (with-let [w (nd/ones 1) optimizer (train/sgd [w] 0.5)]
                (graph/compile #(train/minimize! optimizer (fn [] (nd/sum (nd/* w %))))))]
    (train/update! optimizer {:w (nd/ones 1)})
    (is (nd/equal? @kept [0.5]))
    (is (= [1.0 1.0] (map #(nd/->clj (step! (nd/ones %))) [1 2])))))

(deftest a-detached-function-takes-its-arrays-along
  (let [kept (promise)]
    (with-let [w (nd/ones 1)] (deliver kept [w (nd/detach (graph/compile #(nd/+ % w)))]) nil)
    (is (nd/equal? ((second @kept) (nd/ones 2)) [2 2]))
    (run! nd/close! @kept)))

(deftest a-loop-frees-all-of-a-turn-but-its-state
  (let [before (live)
        counts (atom [])
        result (using-loop [{:keys [a b]} {:a (nd/array 0) :b (nd/+ (nd/array 0) 1)}
                            turn 0]
                 (swap! counts conj (- (live) before))
                 (if (< turn 10)
                   (recur {:a b :b (nd/+ (nd/* a 1) b)} (inc turn))
                   a))]
    (is (= 55 (nd/->clj result)))
    (is (= (repeat 11 2) @counts))
    (is (= 1 (- (live) before)))))

(deftest a-loop-leaves-what-it-did-not-make-and-frees-all-if-it-throws
  (let [outer (nd/ones 1)]
    (is (zero? (resources-left-by
                 #(is (thrown? ArithmeticException
                               (using-loop [x outer n 2] (recur (nd/+ x (quot 1 n)) (dec n))))))))
    (is (not (nd/closed? outer)))
    (is (nil? (using-loop [])))))

(deftest a-loop-carries-what-is-lazy-without-realising-it
  (let [made (atom 0)
        before (live)]
    (is (= [150 100]
           (using-loop [[batch & more] (repeatedly #(nd/array (swap! made inc)))
                        xs [(nd/array 100) (nd/array 50)]]
             (is (< (- (live) before) 120))
             (if (< (nd/->clj batch) 51)
               (recur more (map #(nd/+ % 1) xs))
               (mapv nd/->clj xs)))))
    (is (< @made 55))))

(deftest a-loop-keeps-what-transducers-and-transients-hold
  (doseq [batches [#(sequence (comp (partition-all 2) (map nd/array)) (range 200))
                   #(seq (eduction (mapcat (fn [i] [(nd/array [i]) (nd/array [(inc i)])])) (range 0 200 2)))]]
    (is (= 19900 (using-loop [[batch & more] (batches) total 0]
                   (if batch (recur more (+ total (long (nd/->clj (nd/sum batch))))) total)))))
  (doseq [[empty-coll add arrays] [[[] #(conj! %1 %3) identity] [{} assoc! vals]]]
    (is (= (range 100)
           (->> (using-loop [done (transient empty-coll) i 0]
                  (if (< i 100) (recur (add done i (nd/array i)) (inc i)) (persistent! done)))
                arrays
                (map nd/->clj)
                sort)))))

(deftest a-large-vector-of-plain-data-does-not-put-off-freeing
  (let [before (live)
        counts (atom [])]
    (using-loop [batches (partition 10 (mapv (fn [i] {:id i}) (range 10000)))]
      (swap! counts conj (- (live) before))
      (nd/arange 1e5)
      (when (seq batches) (recur (rest batches))))
    (is (every? zero? (drop 100 @counts)))))

(deftest a-state-that-grows-is-searched-ever-less-often
  (let [searches (atom 0)
        spy (reify ResourceHolder (resources [_] (swap! searches inc) nil))
        before (live)
        most (atom 0)]
    (is (= 50000 (using-loop [spy spy losses []]
                   (swap! most max (- (live) before))
                   (if (< (count losses) 50000)
                     (recur spy (conj losses (nd/->clj (nd/array 1.0))))
                     (count losses)))))
    (is (< @searches 6000))
    (is (< @most 4000))))

(deftest a-scope-can-be-opened-and-managed-by-hand
  (let [[kept moved freed] (with-open [scope (core/open-scope :manual)]
                             (let [[a b c] (repeatedly 3 #(nd/ones 1))]
                               (is (core/disown! scope a))
                               (is (= [false true] (map #(core/owns? scope %) [a c])))
                               [a (core/move-to-outer! scope b) c]))]
    (is (= [false false true] (map nd/closed? [kept moved freed])))
    (is (core/owns? (core/current-scope) (core/adopt! (core/current-scope) kept))))
  (let [made (promise)]
    (.execute (core/scope-executor (core/current-scope) clojure.lang.Agent/soloExecutor) #(deliver made (nd/ones 1)))
    (is (core/owns? (core/current-scope) @made))))
