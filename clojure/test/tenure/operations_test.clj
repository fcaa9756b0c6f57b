(ns tenure.operations-test
  "How the generated functions take their arguments. The conformance cases check their numbers."
  (:require
   [clojure.test :refer [are deftest is use-fixtures]]
   [tenure.array :as nd]
   [tenure.support :refer [in-scope project-file]])
  (:import
   (dev.tenure ArgumentException DType Generator Index Shape)))

(use-fixtures :each in-scope)

(deftest every-operation-has-its-generated-function
  (let [names (for [page (.listFiles (project-file "docs/operations"))
                    [_ found] (re-seq #"(?m)^\(nd/(\S+) .*; gives" (slurp page))]
                found)]
    (is (seq names))
    (doseq [operation names]
      (is (= "tenure/array/operations.clj" (:file (meta (ns-resolve 'tenure.array (symbol operation)))))
          operation))))

(deftest optional-arguments-come-by-position-or-by-name
  (let [x (nd/array [[1 2] [3 4]])]
    (are [form expected] (= expected (nd/->clj form))
      (nd/sum x) 10
      (nd/sum x nil) 10
      (nd/sum x 0) [4 6]
      (nd/sum x [0 1]) 10
      (nd/sum x []) [[1 2] [3 4]]
      (nd/sum x {:axes -1}) [3 7]
      (nd/sum x {:keep-dims true}) [[10]]
      (nd/sum x 1 {:keep-dims true}) [[3] [7]]
      (nd/arange 3) [0 1 2]
      (nd/arange 1 3) [1 2]
      (nd/arange 0 10 4) [0 4 8]
      (nd/arange 5 {:step 2}) [0 2 4]
      (nd/arange 1 3 {:dtype :float32}) [1.0 2.0]
      (nd/eye 1 2) [[1.0 0.0]]
      (nd/softmax [[0.0 0.0]] 0) [[1.0 1.0]]
      (nd/softmax [[0.0 0.0]]) [[0.5 0.5]]
      (nd/concat [x x] 1) [[1 2 1 2] [3 4 3 4]]
      (nd/take x [3 0]) [4 1]
      (nd/take x [1] 1) [[2] [4]]
      (nd/transpose x) [[1 3] [2 4]]
      (nd/transpose x [0 1]) [[1 2] [3 4]])))

(deftest each-kind-of-parameter-takes-its-forms
  (let [x (nd/array [[1 2] [3 4]])]
    (are [form expected] (= expected (nd/->clj form))
      (nd/sub 5 x) [[4 3] [2 1]]
      (nd/sub x 1/2) [[0.5 1.5] [2.5 3.5]]
      (nd/sub x [1 2]) [[0 0] [2 2]]
      (nd/sub 5 (nd/scalar 2)) 3
      (nd/where [true false] 1 0.5) [1.0 0.5]
      (nd/where [true false] false true) [false true]
      (nd/full 1 true) [true]
      (nd/arange 0 1 0.5) [0.0 0.5]
      (nd/arange (nd/scalar 2)) [0 1]
      (nd/linspace 0 1 3) [0.0 0.5 1.0]
      (nd/reshape x -1) [1 2 3 4]
      (nd/reshape x (Shape/of (long-array [1 4]))) [[1 2 3 4]]
      (nd/astype x DType/BOOL) [[true true] [true true]]
      (nd/stack (map nd/sum [x x])) [10 10]
      (nd/get x -1) [3 4]
      (nd/get x [1 0]) 3
      (nd/get x "::-1, 0") [3 1]
      (nd/get x [":" 1]) [2 4]
      (nd/get x [(Index/from 1) 1]) [4])))

(deftest factories-default-to-float64
  (are [form] (= :float64 (nd/dtype form))
    (nd/zeros [])
    (nd/ones 2)
    (nd/eye 2)
    (nd/full 2 0.1)
    (nd/full 2 (nd/scalar 0.1))
    (nd/arange 0 1 1/4)
    (nd/linspace 0 1 2)
    (nd/uniform (nd/generator 1) 2)
    (nd/normal (nd/generator 1) 2)))

(deftest a-seed-gives-javas-draws
  (is (= (nd/->clj (.normal (Generator/of 7) DType/FLOAT32 (Shape/of (long-array [3])) 0.0 2.0))
         (nd/->clj (nd/normal (nd/generator 7) [3] {:std 2 :dtype :float32})))))

(deftest bad-arguments-are-named
  (let [x (nd/ones [2 2])]
    (are [form message] (thrown-with-msg? ArgumentException message form)
      (nd/sum x {:keepdims true}) #"^sum: unknown option :keepdims. It takes :axes, :keep-dims."
      (nd/sum x 0 {:axes 1}) #":axes is given twice"
      (nd/sum x 0 true) #"expected a map of options, not true"
      (nd/sum x {:keep-dims 1}) #"expected true or false, not 1"
      (nd/sum x 0.5) #"expected an integer, not 0.5"
      (nd/sum x 4294967296) #"out of range for an int"
      (nd/zeros 2 3) #"^zeros: expected a map of options"
      (nd/floor-divide x nil) #"^floor-divide: expected an array"
      (nd/add x 9223372036854775808N) #"out of range for a long"
      (nd/concat x) #"expected a sequence of arrays"
      (nd/uniform 1 [2]) #"expected a generator"
      (nd/get x [:every]) #"expected a position")))
