(ns tenure.sizes-test
  "Functions that are compiled for any size, and integers that are arrays."
  (:require
   [clojure.test :refer [are deftest is use-fixtures]]
   [tenure.array :as nd]
   [tenure.core :refer [using]]
   [tenure.graph :as graph]
   [tenure.support :refer [in-scope resources-left-by]])
  (:import
   (dev.tenure ArgumentException DTypeException)
   (java.util.concurrent CountDownLatch TimeUnit)
   (java.util.logging Filter Logger)))

(use-fixtures :each in-scope)

(deftest an-array-stands-for-any-integer
  (let [x (nd/array [[1 2] [3 4]])
        one (nd/array 1)
        two (nd/dim-of x 0)]
    (are [form expected] (= expected (nd/->clj form))
      (nd/arange two) [0 1]
      (nd/zeros (nd/shape-of x)) [[0.0 0.0] [0.0 0.0]]
      (nd/full [one two] 0.1) [[0.1 0.1]]
      (nd/eye one) [[1.0]]
      (nd/reshape x [one -1]) [[1 2 3 4]]
      (nd/sum x one {:keep-dims true}) [[3] [7]]
      (nd/concat [x [[5] [6]]] one) [[1 2 5] [3 4 6]]
      (nd/pad [7] [one two]) [0 7 0 0]
      (nd/bincount [0] {:minlength two}) [1 0]
      (first (nd/topk x one)) [[2] [4]]
      (nd/get x [(nd/slice one nil) (nd/slice nil nil -1)]) [[4 3]]
      (nd/set! (nd/copy x) (nd/slice nil one) 0) [[0 0] [3 4]])
    (is (thrown-with-msg? DTypeException #"reshape: shape" (nd/reshape x [(nd/array 4.0)])))
    (is (thrown-with-msg? ArgumentException #"slice: expected an integer" (nd/slice 0.5 nil)))))

(deftest one-trace-serves-all-sizes
  (let [f (graph/compile (fn [{:keys [x]}]
                           (nd/sum (nd/array [x (nd/arange (nd/dim-of x 0))])))
                         {:shapeless true})
        slope (graph/compile (graph/grad nd/mean) {:shapeless true})]
    (doseq [n [1 2 4 8]]
      (is (= (* n (dec n)) (nd/->clj (f {:x (nd/arange n)}))))
      (is (= (repeat n (/ 1.0 n)) (nd/->clj (slope (nd/ones n))))))
    (is (= [1 1] (map graph/trace-count [f slope])))))

(deftest a-size-that-is-read-is-followed
  (doseq [kept [1 32]]
    (let [options {:shapeless true :keep-signatures kept}
          scaled (graph/compile #(nd/* (nd/sum %) (nd/dim % 1)) options)
          described (graph/compile (fn [x] {:rows (nd/dim x 0)}) options)]
      (doseq [[rows columns :as shape] [[1 2] [3 2] [3 4] [1 4]]]
        (is (== (* rows columns columns) (nd/->clj (scaled (nd/ones shape)))))
        (is (= {:rows rows} (described (nd/ones shape)))))
      (is (= 2 (graph/trace-count scaled))))))

(deftest the-signatures-that-were-used-last-are-kept
  (let [f (graph/compile nd/exp {:keep-signatures 2})]
    (is (= 2 (resources-left-by #(doseq [n [1 2 1 3 1 2]] (using (f (nd/ones n)) nil)))))
    (is (= 4 (graph/trace-count f))))
  (are [message form] (thrown-with-msg? ArgumentException message form)
    #"at least 1" (graph/compile nd/exp {:keep-signatures 0})
    #"true or false" (graph/compile nd/exp {:shapeless 1})
    #"unknown option :keep" (graph/compile nd/exp {:keep 1})
    #"a compiled function" (graph/trace-count nd/exp)))

(deftest signatures-that-evict-each-other-are-traced-at-once-and-once
  (let [tracing (CountDownLatch. 4)
        f (graph/compile (fn [x]
                           (.countDown tracing)
                           [(.await tracing 60 TimeUnit/SECONDS) (nd/sum x)])
                         {:keep-signatures 1})
        call #(using (update (f (nd/ones %)) 1 nd/->clj))]
    (is (= (for [n (range 4)] [true (double n)])
           (mapv deref (mapv #(future (call %)) (range 4)))))
    (is (= 4 (graph/trace-count f)))))

(deftest tracing-on-every-call-is-warned-of-once
  (let [logger (Logger/getLogger "dev.tenure")
        warnings (atom [])
        x (nd/ones 1)
        call-with (fn [numbers]
                    (let [f (graph/compile nd/+)]
                      (run! #(using (f x %) nil) numbers)))]
    (.setFilter logger (reify Filter
                         (isLoggable [_ entry]
                           (swap! warnings conj (.getMessage entry))
                           false)))
    (try
      (call-with (concat (range 32) (range 32)))
      (is (empty? @warnings))
      (call-with (range 80))
      (is (= [true] (map #(some? (re-find #"as an array or a scalar.*nd/array" %)) @warnings)))
      (finally
        (.setFilter logger nil)))))
