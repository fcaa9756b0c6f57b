(ns tenure.array-test
  "The hand-written part of tenure.array."
  (:require
   [clojure.edn :as edn]
   [clojure.pprint :as pprint]
   [clojure.string :as str]
   [clojure.test :refer [are deftest is use-fixtures]]
   [tenure.array :as nd]
   [tenure.core :refer [using]]
   [tenure.support :refer [in-scope resources-left-by temporary-file]])
  (:import
   (dev.tenure ArgumentException ClosedResourceException NDArray ShapeException)
   (java.io File)))

(use-fixtures :each in-scope)

(def ^:private contents (juxt nd/dtype nd/shape nd/->clj))

(deftest the-data-decides-dtype-and-shape
  (are [data expected] (= expected (contents (nd/array data)))
    1.5 [:float64 [] 1.5]
    7 [:int64 [] 7]
    false [:bool [] false]
    [] [:float64 [0] []]
    [[] []] [:float64 [2 0] [[] []]]
    [[1 2] '(3 4) (range 2)] [:int64 [3 2] [[1 2] [3 4] [0 1]]]
    [[[true] [false]]] [:bool [1 2 1] [[[true] [false]]]]
    [1 2.5] [:float64 [2] [1.0 2.5]]
    [true 2] [:int64 [2] [1 2]]
    [(int 1) (byte 2) 3N] [:int64 [3] [1 2 3]]
    [(float 0.5)] [:float64 [1] [0.5]]
    [1/4 0.5M] [:float64 [2] [0.25 0.5]]
    [Long/MAX_VALUE] [:int64 [1] [Long/MAX_VALUE]]
    (float-array [0.5]) [:float32 [1] [0.5]]
    (int-array [1]) [:int32 [1] [1]]
    (short-array [1]) [:int16 [1] [1]]
    (byte-array [-1]) [:int8 [1] [-1]]
    (char-array "a") [:uint16 [1] [97]]
    (boolean-array [true]) [:bool [1] [true]]
    (into-array [(float-array [1]) (float-array [2])]) [:float32 [2 1] [[1.0] [2.0]]]
    [[1 2] (long-array [3 4])] [:int64 [2 2] [[1 2] [3 4]]]
    [0.5 (nd/sum [1 2])] [:float64 [2] [0.5 3.0]]))

(deftest boxed-and-primitive-numbers-give-the-same-dtype
  (let [d 1.0, f (float 1), n 1, i (int 1)]
    (doseq [make [nd/array nd/scalar nd/arange #(nd/full 2 %) #(nd/* (nd/array [1]) %)]]
      (is (= [:float64 :float64 :int64 :int64]
             (map nd/dtype [(make d) (make f) (make n) (make i)])
             (map (comp nd/dtype make) [(Double/valueOf 1.0) (Float/valueOf "1") (Long/valueOf 1) 1N]))))))

(deftest a-given-dtype-converts-the-data
  (are [data dtype expected] (= [dtype expected] ((juxt nd/dtype nd/->clj) (nd/array data {:dtype dtype})))
    [1 0.5] :float32 [1.0 0.5]
    [1 0.5] :bfloat16 [1.0 0.5]
    [-1.9 255/2] :int8 [-1 127]
    [0 0.5] :bool [false true]
    [255] :uint8 [255]
    [18446744073709551615N 1] :uint64 [18446744073709551615N 1]
    [(Math/pow 2 62)] :int64 [4611686018427387904]
    [100000000000000000000N] :float64 [1e20]
    (double-array [1.5]) :int32 [1]
    (nd/array [1]) :float16 [1.0]))

(deftest ragged-rows-are-named
  (are [data message] (thrown-with-msg? ShapeException message (nd/array data))
    [[1 2] [3]] #"a row of 2 at \[0\], but a row of 1 at \[1\]"
    [[[1] [2]] [[3] 4]] #"a row of 1 at \[0 0\], but an element at \[1 1\]"
    [1 [2]] #"an element at \[0\], but a row of 1 at \[1\]"
    [[] [1]] #"a row of 0 at \[0\], but a row of 1 at \[1\]"
    [(long-array 2) (long-array 3)] #"shape \[2\] at \[0\], but shape \[3\] at \[1\]"))

(deftest bad-data-is-refused
  (are [form message] (thrown-with-msg? ArgumentException message form)
    (nd/array nil) #"^array: expected .* not nil"
    (nd/array #{1}) #"not #\{1\}"
    (nd/array [[1 "2"]]) #"at \[0 1\], not \"2\""
    (nd/array [9223372036854775808N]) #"out of range for :int64"
    (nd/array [256] {:dtype :uint8}) #"256 is out of range for :uint8"
    (nd/array [-1] {:dtype :uint64}) #"out of range"
    (nd/array [##NaN] {:dtype :int32}) #"out of range"
    (nd/array [1] {:dtype :float}) #":float is not a dtype.*:float32"
    (nd/array [1] {:type :int8}) #"unknown option :type"
    (nd/shape [1]) #"^shape: expected an array"
    (nd/assign! [1] 2) #"^assign!: expected an array or a scalar"))

(deftest making-an-array-leaves-no-temporary
  (are [form] (= 1 (resources-left-by (fn [] form)))
    (nd/array [1 2] {:dtype :float32})
    (nd/array [(float-array 2) (float-array 2)] {:dtype :int8})))

(deftest arithmetic-is-variadic
  (let [x (nd/array [1.0 4.0] {:dtype :float32})]
    (are [form expected] (= [:float32 [2] expected] (contents form))
      (nd/+ x) [1.0 4.0]
      (nd/* x) [1.0 4.0]
      (nd/- x) [-1.0 -4.0]
      (nd// x) [1.0 0.25]
      (nd/+ 1 x x 0.5) [3.5 9.5]
      (nd/- 10 x 1) [8.0 5.0]
      (nd/* 2 3 x) [6.0 24.0]
      (nd// 1 2 x) [0.5 0.125]
      (nd/- (nd/scalar 1.0) x) [0.0 -3.0])
    (is (= [0 1 -2 1/2 6] [(nd/+) (nd/*) (nd/- 2) (nd// 2) (nd/+ 1 2 3)]))
    (is (= 1 (resources-left-by #(nd/+ x x x x))))
    (is (zero? (resources-left-by #(is (thrown? ArgumentException (nd/+ x x :no))))))
    (.close ^NDArray (nd/+ x))
    (is (not (nd/closed? x)))))

(deftest updates-change-one-array
  (let [x (nd/zeros [2 2] {:dtype :int32})
        view (nd/transpose x)]
    (is (identical? x (using (nd/assign! x (nd/array [1 2])))))
    (is (= [[1 2] [1 2]] (nd/->clj x)))
    (is (= [[9 7] [1 8]] (-> x (nd/set! [0 0] 9) (nd/set! ":, 1" [7 8]) nd/->clj)))
    (is (= [[0 0] [0 0]] (nd/->clj view)))
    (is (= 4 (nd/size x)))))

(deftest a-scalar-changes-but-keeps-its-kind
  (is (= [2.0 3 false] (map #(nd/->clj (nd/assign! (nd/scalar %1) %2)) [0.5 1 true] [2 3.0 false])))
  (is (thrown? ArgumentException (nd/assign! (nd/scalar 1) 0.5))))

(deftest a-closed-array-throws-with-its-name
  (let [x (doto ^NDArray (nd/named (nd/ones 2) :hidden) .close)]
    (is (thrown-with-msg? ClosedResourceException #"'hidden'" (nd/exp x)))))

(deftest files-keep-their-arrays
  (let [x (nd/array [[1 2]] {:dtype :int16})
        expected [:int16 [1 2] [[1 2]]]
        file (temporary-file ".npy")]
    (nd/save file x)
    (is (= expected (contents (nd/load (str file)))))
    (doseq [^File file (map temporary-file [".npz" ".safetensors"])]
      (nd/save-all (.toPath file) {:w x "b" x})
      (is (= {"w" expected "b" expected} (update-vals (nd/load-all file) contents)))
      (is (thrown? ArgumentException (nd/save-all file {:w x "w" x}))))))

(deftest archives-list-their-members-and-load-by-name
  (using
    (let [file (str (System/getProperty "tenure.root") "/rust/formats/tests/fixtures/mixed.safetensors")
          [x w] (nd/list-members file)]
      (is (= {:name "x" :stored-dtype "F32" :shape [2 3] :readable? true :dtype :float32} x))
      (is (= {:name "w" :stored-dtype "F8_E4M3" :shape [4] :readable? false} (dissoc w :problem)))
      (is (str/includes? (:problem w) "8 bits"))
      (doseq [load [nd/load-all nd/map-all]]
        (is (= {"x" [[-1.5 -0.75 0.0] [0.75 1.5 2.25]]} (update-vals (load file #{:x}) nd/->clj)))
        (is (thrown-with-msg? java.io.IOException #"array 'w'" (load file)))
        (is (thrown? ArgumentException (load file "x")))))))

(deftest arrays-print-as-tagged-data
  (are [x text] (= text (pr-str x))
    (nd/array [[0.1]] {:dtype :float32}) "#tenure/array {:dtype :float32, :shape [1 1], :data [[0.1]]}"
    (nd/array true) "#tenure/array {:dtype :bool, :shape [], :data true}"
    (nd/arange 1001) "#tenure/array {:dtype :int64, :shape [1001], :data [0 1 2 ... 998 999 1000]}"
    (nd/zeros [2000 0]) "#tenure/array {:dtype :float64, :shape [2000 0], :data [[] [] [] ... [] [] []]}"
    (nd/scalar 2) "#tenure/scalar 2"
    @(using (atom (nd/ones 1))) "#tenure/array :closed"
    @(using (atom (nd/scalar 1))) "#tenure/scalar :closed")
  (is (str/ends-with? (pr-str (nd/broadcast-to 0 (repeat 30 2))) ":data ...}")))

(deftest pprint-gives-rows-their-own-lines
  (let [x (nd/reshape (nd/arange 45) [3 15])
        text (with-out-str (pprint/pprint x))]
    (is (re-find #"14\]\R +\[15" text))
    (is (= (nd/->clj x) (edn/read-string {:readers {'tenure/array :data}} text)))
    (is (zero? (resources-left-by #(pr-str x))))))

(deftest single-elements-are-clojure-values
  (let [x (nd/array [[1.5 2.5] [3.5 4.5]])]
    (is (= 3.5 (nd/element x 1 0)))
    (is (= [[1.5 7.0] [3.5 1.0]]
           (-> x (nd/set-element! [0 -1] 7) (nd/set-element! [1 1] true) nd/->clj)))
    (is (thrown? dev.tenure.IndexException (nd/element x 1))))
  (is (= 2 (nd/element (nd/set-element! (nd/array [0 0]) 1 2.5) 1)))
  (is (true? (nd/element (nd/array true))))
  (is (= 18446744073709551615N (nd/element (nd/astype (nd/array [-1]) :uint64) 0))))
