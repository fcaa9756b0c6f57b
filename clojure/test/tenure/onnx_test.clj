(ns tenure.onnx-test
  (:require
   [clojure.test :refer [deftest is use-fixtures]]
   [tenure.array :as nd]
   [tenure.graph :as graph]
   [tenure.onnx :as onnx]
   [tenure.support :refer [in-scope]])
  (:import
   (dev.tenure FormatException)
   (java.io ByteArrayInputStream ByteArrayOutputStream)))

(use-fixtures :each in-scope)

(defn- reloaded [sym]
  (let [out (ByteArrayOutputStream.)]
    (onnx/save out sym)
    (onnx/load (ByteArrayInputStream. (.toByteArray out)))))

(defn- linear-model []
  (let [x (nd/ones [1 2])
        w (nd/array [[1.0] [2.0]])]
    (reloaded (graph/deferred (graph/symbol {"/in/x" x} {:y (nd/matmul x w)})))))

(deftest a-model-is-a-function-that-describes-itself
  (let [model (linear-model)
        [x] (graph/input-names model)]
    (is (= [{:name x :dtype :float64 :shape [nil nil]}] (graph/inputs model)))
    (is (= [[3.0] [8.0]] (nd/->clj (:y (model {x [[1.0 1.0] [2.0 3.0]]})))))
    (is (= [[3.0]] (nd/->clj (:y (graph/run (graph/to model :cpu) {x [[1.0 1.0]]} {:generator (nd/generator 1)})))))
    (is (= [[] {}] [(onnx/labels model) (onnx/metadata model)]))
    (is (thrown? FormatException (onnx/load (ByteArrayInputStream. (byte-array 9)))))))

(deftest its-weights-can-be-trained-and-put-back
  (let [model (linear-model)
        weights (graph/constants model)
        open (graph/with-inputs model (keys weights))
        inputs {"/in/x" (nd/array [[3.0 4.0]])}
        slopes ((graph/grad #(nd/sum (:y (open (merge inputs %))))) weights)]
    (is (= [[[3.0] [4.0]]] (map nd/->clj (vals slopes))))
    (is (= [[25.0]] (nd/->clj (:y ((reloaded (graph/with-constants model slopes)) inputs)))))))

(deftest relaxed-rounding-fuses-what-is-written-out
  (let [gelu #(nd/* % (nd/+ (nd/erf (nd// % (Math/sqrt 2.0))) 1) 0.5)
        x (nd/ones [9] {:dtype :float32})
        has-gelu? #(some? (re-find #"gelu" (str (:kernels (graph/plan % x)))))]
    (is (= [false true] (map has-gelu? [(graph/compile gelu) (graph/compile gelu {:relax-rounding true})])))))
