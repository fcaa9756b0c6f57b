(ns tenure.memory-test
  (:require
   [clojure.test :refer [are deftest is use-fixtures]]
   [tenure.array :as nd]
   [tenure.core :as core :refer [using using-named with-workspace]]
   [tenure.graph :as graph]
   [tenure.memory :as memory]
   [tenure.support :refer [in-scope]]
   [tenure.train :as train]
   [tenure.tree :as tree])
  (:import
   (dev.tenure ArgumentException OutOfNativeMemoryException)))

(use-fixtures :each in-scope)

(deftest the-counters-follow-arrays
  (let [before (memory/stats)]
    (memory/reset-peak!)
    (using (nd/exp (nd/arange 1000.0))
           (is (<= 16000 (- (:live-bytes (memory/stats :cpu)) (:live-bytes before))))
           nil)
    (is (<= 16000 (- (:peak-bytes (memory/stats)) (:live-bytes (memory/stats)))))
    (memory/trim!)
    (is (zero? (:cached-bytes (memory/stats))))))

(deftest a-limit-is-enforced
  (let [{:keys [limit]} (memory/stats)]
    (try
      (memory/set-limit! 50000000)
      (is (thrown? OutOfNativeMemoryException (nd/arange 1e7)))
      (finally
        (memory/set-limit! :cpu limit)))))

(deftest a-leak-is-reported-with-the-line-of-clojure-that-made-it
  (is (= 3 (memory/assert-no-leaks (using (nd/->clj (nd/sum [1 2]))))))
  (let [x (nd/ones 1)
        f (graph/compile nd/exp)
        optimizer (train/sgd [x] 0.1)]
    (is (nil? (memory/assert-no-leaks (using (f x) nil))) "a first call keeps its plan")
    (are [form] (thrown-with-msg? AssertionError #"memory_test.clj" (memory/assert-no-leaks form))
      (nd/ones 3)
      (f x)
      ((graph/grad nd/sum) x)
      (train/minimize! optimizer nd/sum x)
      (tree/map nd/exp [x])))
  (using-named :epoch
    (nd/named (nd/arange 1e6) :hidden)
    (is (re-find #"(?s)epoch" (memory/report)))))

(deftest a-workspace-takes-settings-and-gives-statistics
  (memory/workspace :fixed {:initial-size 4096 :spill :fail :max-size nil})
  (with-workspace :fixed (nd/->clj (nd/sum (nd/arange 10))))
  (is (thrown? OutOfNativeMemoryException (with-workspace :fixed (nd/arange 10000))))
  (is (= {:id "fixed" :device :cpu :capacity 4096 :cycles 2}
         (select-keys (memory/workspace-stats :fixed) [:id :device :capacity :cycles])))
  (is (some #{(core/workspace :fixed)} (memory/workspaces)))
  (is (= [true false] (repeatedly 2 #(memory/destroy-workspace! :fixed))))
  (with-open [ring (memory/create-workspace :ring {:ring 2})]
    (let [kept (atom nil)]
      (with-workspace ring (reset! kept (nd/ones 1)) nil)
      (is (not (nd/closed? @kept)))))
  (is (thrown-with-msg? ArgumentException #":regrow" (memory/create-workspace {:spill :grow})))
  (is (thrown-with-msg? ArgumentException #"unknown option :size" (memory/create-workspace {:size 1}))))

(deftest settings-of-the-process-are-read-back
  (let [threads (core/threads)]
    (try
      (core/set-threads! 1)
      (memory/set-debug-mode! :spill-everything)
      (is (= [1 :spill-everything] [(core/threads) (memory/debug-mode)]))
      (finally
        (core/set-threads! threads)
        (memory/set-debug-mode! :disabled))))
  (is (re-find #"^Tenure" (core/info))))
