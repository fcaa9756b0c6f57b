(ns tenure.signature-test
  "What makes a compiled function trace again, and what it can return."
  (:require
   [clojure.test :refer [are deftest is use-fixtures]]
   [tenure.array :as nd]
   [tenure.graph :as graph]
   [tenure.support :refer [in-scope]])
  (:import
   (clojure.lang PersistentQueue)
   (dev.tenure ArgumentException TraceException)
   (java.nio DoubleBuffer)
   (java.util HashMap)))

(use-fixtures :each in-scope)

(deftest the-contents-of-what-is-mutable-are-in-the-signature
  (let [data (double-array [1 1])
        settings (doto (HashMap.) (.put :data data))]
    (doseq [[argument read] [[data identity]
                             [(into-array [data]) identity]
                             [(DoubleBuffer/wrap data) identity]
                             [settings :data]]
            :let [f (graph/compile #(do (is (identical? argument %)) (nd/sum (read %))))]]
      (is (= [2.0 101.0 2.0] (mapv #(do (aset data 0 (double %)) (nd/->clj (f argument))) [1 100 1])))
      (is (= 2 (graph/trace-count f))))))

(deftest equal-contents-share-a-trace-and-each-call-gets-its-own-argument-back
  (let [f (graph/compile (fn [data] [data (nd/sum data)]))
        [a b] (repeatedly #(double-array [0.0 ##NaN]))]
    (is (identical? a (first (f a))))
    (is (identical? b (first (f b))))
    (is (= 1 (graph/trace-count f)))
    (f (double-array [-0.0 ##NaN]))
    (is (= 2 (graph/trace-count f)))))

(deftest metadata-is-not-in-the-signature
  (let [f (graph/compile :x)]
    (run! #(f (with-meta {:x (nd/ones 1)} {:batch %})) [1 2])
    (is (= 1 (graph/trace-count f)))))

(deftest a-set-keeps-its-order-and-its-arrays-their-places
  (let [by-id (sorted-set-by #(compare (:id %1) (:id %2)))
        members (fn [x] (for [i (range 12)] {:id i (str i) (nd/* x i)}))]
    (doseq [empty-set [by-id #{}]
            :let [result ((graph/compile #(into empty-set (members %))) (nd/array 1))]]
      (is (= (range 12) (sort (for [{:keys [id] :as m} result :when (= id (nd/->clj (m (str id))))] id)))))
    (is (= 0 ((graph/compile (comp :id first)) (into by-id (members (nd/array 1))))))))

(deftest an-endless-argument-is-refused
  (are [form] (thrown-with-msg? ArgumentException #"endless" form)
    ((graph/compile first) (range))
    ((graph/compile repeat) (nd/ones 1))
    ((graph/grad nd/sum) {:w (nd/ones 1) :steps (iterate inc 0)})))

(deftest any-collection-can-be-returned
  (are [wrap unwrap test] (let [f (graph/compile #(wrap (nd/+ % 1)))]
                            (every? #(let [result (f (nd/full 1 %))]
                                       (and (test result) (nd/equal? [(inc %)] (unwrap result))))
                                    [1 2]))
    hash-set first set?
    (comp object-array vector) first seqable?
    (partial conj PersistentQueue/EMPTY) peek (partial instance? PersistentQueue)
    (fn [x] (doto (HashMap.) (.put :x x))) :x (partial instance? HashMap)
    (fn [x] (nd/rows (nd/stack [x]))) first vector?)
  (are [wrap] (thrown-with-msg? TraceException #"can return only arrays"
                                ((graph/compile #(wrap (nd/+ % 1))) (nd/ones 1)))
    reduced
    (fn [x] {x :key})
    (fn [_] (nd/generator 1))))

(def ^:dynamic ^:private *model* nd/exp)

(deftest a-var-is-followed
  (let [direct (graph/compile #'*model*)
        slope (graph/compile (graph/grad (comp nd/sum #'*model*)))
        nested (graph/compile (partial direct))
        given (graph/compile #(%1 %2))
        results #(map nd/->clj [(direct (nd/array 3.0)) (slope (nd/array 3.0)) (nested (nd/array 3.0))
                                (given #'*model* (nd/array 3.0))])]
    (with-redefs [*model* nd/square]
      (dotimes [_ 2] (is (= [9.0 6.0 9.0 9.0] (results)))))
    (with-redefs [*model* nd/negative]
      (is (= [-3.0 -1.0 -3.0 -3.0] (results))))
    (binding [*model* nd/positive]
      (is (= [3.0 1.0 3.0 3.0] (results))))
    (is (= 3 (graph/trace-count direct)))))

(def ^:private factor 2)
(def ^:dynamic ^:private *offset* 0)
(defmulti ^:private activate (constantly :any))
(defmethod activate :any [x] x)
(defn- helper [x] (nd/* x factor))
(defn- network [xs] (reduce nd/+ (for [x xs] (activate (nd/+ (helper x) *offset*)))))

(deftest the-vars-that-the-code-names-are-followed
  (let [f (graph/compile (fn [x] (network [x])))
        run #(vector (nd/->clj (f (nd/array 3))) (graph/trace-count f))]
    (is (= [6 1] (run)))
    (with-redefs [*model* nil]
      (is (= [6 1] (run)) "a var that it does not use"))
    (dotimes [_ 2]
      (is (= [[7 2] [6 2]] [(binding [*offset* 1] (run)) (run)])))
    (is (= [30 3] (with-redefs [factor 10] (run))))
    (is (= [9 4] (with-redefs [helper nd/square] (run))))
    (is (= [6 5] (run)))
    (defmethod activate :any [x] (nd/- x))
    (is (= [-6 6] (run)))))

(deftest rows-can-be-among-the-extras
  (let [[[_ rows]] ((graph/value-and-grad (fn [x] [(nd/sum x) (nd/rows (nd/* x 2))])) (nd/array [1.0 2.0]))]
    (is (= [2.0 4.0] (map nd/->clj rows)))))

(deftest a-function-outlives-a-reload
  (let [f (graph/compile #(nd/+ % 1))
        rows (nd/rows (nd/eye 2))]
    (f (nd/ones 1))
    (require 'tenure.graph 'tenure.array :reload-all)
    (is (= [[2.0] [2.0 2.0]] (map #(nd/->clj (f (nd/ones %))) [1 2])))
    (is (= 2 (graph/trace-count f)))
    (is (nd/equal? (nd/stack rows) (nd/eye 2)))))
