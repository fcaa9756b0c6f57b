(ns tenure.transforms-test
  (:require
   [clojure.test :refer [are deftest is use-fixtures]]
   [tenure.array :as nd]
   [tenure.graph :as graph]
   [tenure.impl.tree :as tree]
   [tenure.operator :as op]
   [tenure.support :refer [in-scope temporary-file]])
  (:import
   (dev.tenure ArgumentException FormatException)))

(use-fixtures :each in-scope)

(defn- values [x]
  (tree/map-leaves (fn [_ leaf] (cond-> leaf (tree/array? leaf) nd/->clj)) x))

(defn- loss [{:keys [w b]} {:keys [x]}]
  (nd/square (nd/+ (nd/sum (nd/* w x)) b)))

(defn- model []
  {:w (nd/array [1.0 2.0]) :b (nd/array 1.0) :name "line"})

(deftest vmap-takes-an-axis-for-each-tree
  (doseq [prepare [identity graph/compile]]
    (let [each (prepare (graph/vmap (graph/grad (graph/recompute loss)) [nil 1]))]
      (is (= {:w [[4.0 0.0] [0.0 6.0]] :b [4.0 6.0] :name nil}
             (values (each (model) {:x (nd/array [[1.0 0.0] [0.0 1.0]])}))))))
  (is (= [[3 7] :kept] (values ((graph/vmap #(vector (nd/sum %1) %2)) (nd/array [[1 2] [3 4]]) :kept)))))

(deftest derivatives-have-the-structure-of-their-trees
  (let [data {:x (nd/array [3.0 4.0])}]
    (is (= [{:loss 144.0 :tag :a} {:loss 24.0 :tag nil}]
           (values (graph/jvp #(hash-map :loss (loss % data) :tag :a) (model) {:w nil :b (nd/array 1.0)}))))
    (is (= {:w [[1.0 0.0] [0.0 1.0]] :b [1.0 2.0] :name nil}
           (values ((graph/jacobian #(nd/* (:w %) (:b %))) (model)))))
    (is (= {:w {:w [[18.0 24.0] [24.0 32.0]] :b [6.0 8.0] :name nil}
            :b {:w [6.0 8.0] :b 2.0 :name nil}
            :name nil}
           (values ((graph/hessian loss) (model) data))))))

(def ^:private pick
  "The elements of a vector at some positions, and how many those are."
  (op/operator :pick
               {:outputs (fn [[x positions]] [(assoc x :shape (:shape positions)) {:dtype :int64 :shape []}])
                :scratch (fn [[x]] [x])
                :kernel (fn [[x positions] [picked n] [room]]
                          (op/copy-from! room 0 (op/copy-to! x 0 (double-array (first (:shape (op/spec x))))))
                          (dotimes [i (op/size positions)]
                            (op/set-double! picked i (op/get-double room (op/get-long positions i))))
                          (op/set-long! n 0 (op/size positions)))
                :gradient (fn [[x positions] _ [slope]]
                            [(nd/matmul slope (nd/astype (nd/one-hot positions (nd/size x)) :float64)) nil])}))

(deftest an-operator-is-a-function-that-transforms-and-files-take
  (let [x (nd/array [5.0 6.0 7.0])
        positions (nd/array [2 2 0])
        file (temporary-file ".safetensors")]
    (is (= [[7.0 7.0 5.0] 3] (values ((graph/compile pick) x positions))))
    (is (= [1.0 0.0 2.0] (values ((graph/grad #(nd/sum (first (pick % positions)))) x))))
    (graph/save-symbol file (graph/deferred (graph/symbol {:x x} {:y (first (pick x positions))})))
    (is (thrown-with-msg? FormatException #"pick" (graph/load-symbol file)))
    (is (= {:y [-7.0 -7.0 -5.0]} (values ((graph/load-symbol file {:operators [pick]}) {:x (nd/- x)}))))))

(deftest misuse-is-named
  (let [x (nd/ones 2)]
    (are [message form] (thrown-with-msg? ArgumentException message form)
      #"1 axes for 2 arguments" ((graph/vmap nd/+ [0]) x x)
      #"neither an array nor nil at \[:a\]" (graph/jvp :a {:a x} {:b x})
      #"a function" (op/operator "odd" {:outputs identity})
      #"a vector of specs" ((op/operator "odd" {:outputs first :kernel vector}) x)
      #"an operator" (graph/load-symbol "none" {:operators [inc]}))))
