(ns tenure.control-test
  (:require
   [clojure.test :refer [are deftest is use-fixtures]]
   [clojure.walk :as walk]
   [tenure.array :as nd]
   [tenure.control :as control]
   [tenure.graph :as graph]
   [tenure.support :refer [in-scope resources-left-by]])
  (:import
   (dev.tenure ArgumentException)))

(use-fixtures :each in-scope)

(defn- values [tree]
  (walk/postwalk #(if (nd/array? %) (nd/->clj %) %) tree))

(defn- ways [f]
  [f (graph/compile f) (fn [& args] (graph/deferred (apply f args)))])

(defrecord Pair [a b])

(deftest branches-match-their-results-by-key
  (doseq [f (ways (fn [test x]
                    (control/branch test
                                    (fn [{:keys [x]} n] {:sum (nd/+ x n) :product (nd/* x n) :unit :m})
                                    (fn [{:keys [x]} _] {:unit :m :product (nd/- x) :sum x})
                                    {:x x} 3)))]
    (is (= {:sum 5.0 :product 6.0 :unit :m} (values (f (nd/array true) (nd/array 2.0)))))
    (is (= {:sum 2.0 :product -2.0 :unit :m} (values (f (nd/array false) (nd/array 2.0)))))))

(deftest a-loop-carries-a-tree
  (doseq [fibonacci (ways (fn [limit]
                            (control/while-loop #(nd/less (:b (:pair %)) limit)
                                                (fn [{{:keys [a b]} :pair}]
                                                  {:nan ##NaN :pair {:b (nd/+ a b) :a b}})
                                                {:pair (->Pair (nd/array 0) (nd/array 1)) :nan ##NaN})))]
    (is (= (->Pair 89 144) (values (:pair (fibonacci (nd/array 100))))))
    (is (= (->Pair 0 1) (values (:pair (fibonacci (nd/array 0))))))))

(deftest a-scan-stacks-a-tree-of-outputs
  (doseq [f (ways (fn [x weights]
                    (control/scan (fn [total {:keys [x weight]}]
                                    (let [total (nd/+ total (nd/* x weight))]
                                      [total {:totals total :powers (map #(nd/pow x %) [2 3])}]))
                                  (nd/array 0)
                                  {:x x :weight weights})))]
    (is (= [21 {:totals [0 1 21] :powers [[0 1 4] [0 1 8]]}]
           (values (f (nd/arange 3) (nd/array [1 1 10])))))
    (is (= [0 {:totals [] :powers [[] []]}] (values (f (nd/arange 0) (nd/arange 0)))))))

(deftest a-scan-needs-neither-state-nor-outputs
  (is (= [nil [0 2 4]] (values (control/scan (fn [_ x] [nil (nd/* x 2)]) nil (nd/arange 3)))))
  (is (= [3 nil] (values (control/scan (fn [s x] [(nd/+ s x) nil]) (nd/array 0) (nd/arange 3))))))

(deftest gradients-reach-what-a-step-captures
  (doseq [f (ways (graph/grad (fn [{:keys [w start]}]
                                (first (control/scan (fn [s _] [(nd/* s w) nil]) start (nd/arange 3))))))]
    (is (= {:w 60.0 :start 8.0} (values (f {:w (nd/array 2.0) :start (nd/array 5.0)}))))))

(deftest a-loop-leaves-only-its-results
  (let [x (nd/array 0)]
    (is (= 1 (resources-left-by (fn [] (control/while-loop #(nd/less % 50) #(nd/+ % 1) x)))))))

(deftest misuse-names-the-function-and-the-place
  (let [x (nd/array 1.0)
        yes (constantly x)]
    (are [pattern form] (thrown-with-msg? ArgumentException pattern form)
      #"branch: expected an array .* not true" (control/branch true yes yes)
      #"branch: expected a function" (control/branch x yes 3)
      #"branch: both .* \[:n\] there is 2 in place of 1"
      (graph/deferred (control/branch x (constantly {:n 1}) (constantly {:n 2})))
      #"while-loop: expected an array .* not false" (control/while-loop (constantly false) identity x)
      #"while-loop: .* \[:i\] there is 1 in place of 0. .* must be an array"
      (control/while-loop yes #(update % :i inc) {:i 0 :x x})
      #"\[:x\] there is nothing in place of an array" (control/while-loop yes #(dissoc % :x) {:x x})
      #"\[1\] there is an array in place of nothing" (control/while-loop yes #(conj % x) [x])
      #"scan: expected the step to give \[state outputs\]" (control/scan nd/+ x (nd/arange 2))
      #"scan: expected an array among the sequences" (control/scan vector x [1 2]))))
