(ns tenure.data-test
  "Arrays and errors as Clojure data."
  (:require
   [clojure.datafy :as datafy]
   [clojure.edn :as edn]
   [clojure.java.io :as io]
   [clojure.pprint :as pprint]
   [clojure.string :as str]
   [clojure.test :refer [are deftest is use-fixtures]]
   [tenure.array :as nd]
   [tenure.core :refer [error-data using]]
   [tenure.graph :as graph]
   [tenure.support :refer [in-scope resources-left-by temporary-file]])
  (:import
   (dev.tenure ArgumentException DType ShapeException)
   (java.io ByteArrayInputStream ByteArrayOutputStream)
   (java.nio ByteBuffer DoubleBuffer FloatBuffer)))

(use-fixtures :each in-scope)

(deftest predicates-give-booleans-and-leave-nothing
  (let [x (nd/array [1.0 2.0])
        tenth (nd/array 0.1 {:dtype :float32})]
    (are [expected form] (zero? (resources-left-by #(is (identical? expected form))))
      true (nd/equal? x [1 2])
      false (nd/equal? x [1 3])
      false (nd/equal? x [[1 2]])
      false (nd/equal? [1 1] 1)
      false (nd/equal? [##NaN] [##NaN])
      true (nd/equal? 2 2.0)
      true (nd/close? x [1.000001 2])
      false (nd/close? [1.0] [2.0])
      false (nd/close? x [1 2 3])
      true (nd/close? x 1.5 {:atol 0.5})
      true (nd/close? tenth 0.1 {:rtol 0 :atol 0})
      true (nd/close? [##NaN] [##NaN] {:equal-nan true})
      true (nd/all? x)
      false (nd/all? [1 0])
      true (nd/any? [1 0])
      false (nd/any? []))
    (is (= [0 1] (map nd/rank [(nd/sum x) x])))))

(deftest what-gives-booleans-in-an-array-says-that-it-is-truthy
  (doseq [v [#'nd/allclose #'nd/all #'nd/any #'nd/equal #'nd/less #'nd/isnan #'nd/isin #'nd/logical-not]]
    (is (re-find #"truthy" (:doc (meta v))) (str v))))

(deftest an-array-reduces-over-its-rows
  (let [x (nd/array [[1 2] [3 4] [5 6]])]
    (are [expected form] (= expected form)
      [9 12] (nd/->clj (reduce nd/+ x))
      [19 22] (nd/->clj (reduce nd/+ 10 x))
      [3 7] (into [] (comp (map nd/sum) (map nd/->clj) (take 2)) x)
      [1 2] (mapv nd/->clj (nd/get x 0))
      0 (reduce nd/+ (nd/zeros [0 2])))
    (is (= 1 (resources-left-by #(reduce (fn [_ row] (reduced row)) nil x))))
    (is (thrown-with-msg? ShapeException #"rank 0" (into [] (nd/array 1))))
    (is (nd/equal? [2 4] ((graph/compile (graph/grad #(reduce nd/+ (map nd/square (nd/rows %))))) (nd/array [1.0 2.0]))))))

(deftest rows-are-a-sequential-collection
  (let [rows (using (nd/rows (nd/array [[1 2] [3 4] [5 6]])))
        [a _ _ none] rows
        [_ & others] rows]
    (is (= [3 [1 2] nil [[3 4] [5 6]] [5 6]]
           [(count rows) (nd/->clj a) none (map nd/->clj others) (nd/->clj (nth rows 2))]))
    (is (= 3 (count (vec rows)) (count (read-string (pr-str rows)))))
    (is (thrown? IndexOutOfBoundsException (nth rows -1)))
    (is (nil? (seq (nd/rows (nd/zeros 0))))))
  (let [tall (nd/zeros [1000000 1])]
    (is (= 2 (resources-left-by #(let [rows (using (nd/rows tall))] [(first rows) (nth rows 999999)]))))))

(deftest an-index-is-data
  (let [x (nd/reshape (nd/arange 6) [2 3])]
    (are [index expected] (= expected (nd/->clj (nd/get x (edn/read-string (pr-str index)))))
      [:all (nd/slice 1 nil 2)] [[1] [4]]
      {:stop 1} [[0 1 2]]
      [:ellipsis -1] [2 5]
      [0 :new-axis] [[0 1 2]])
    (is (= [[0 9 9] [3 9 9]] (nd/->clj (nd/set! x [:all (nd/slice 1 nil)] 9))))
    (is (thrown-with-msg? ArgumentException #"unknown option :end" (nd/get x {:end 1})))))

(deftest primitive-arrays-and-buffers-cross-whole
  (let [x (nd/array (double-array (range 6)) {:shape [-1 3]})]
    (is (= [[0.0 1.0 2.0] [3.0 4.0 5.0]] (nd/->clj x) (map vec (nd/->nested x double/2))))
    (are [f type] (let [data (f (nd/transpose x))]
                    (and (instance? type data) (= [0 3 1 4 2 5] (map long data))))
      nd/->doubles double/1
      nd/->floats float/1
      nd/->longs long/1
      nd/->ints int/1
      nd/->shorts short/1
      nd/->bytes byte/1)
    (is (= [false true] (vec (nd/->booleans (nd/array [0 2])))))
    (is (= [:float32 [[2.0] [3.0]]]
           ((juxt nd/dtype nd/->clj) (nd/array (FloatBuffer/wrap (float-array [1 2 3]) 1 2) {:shape [2 1]}))))
    (is (nd/equal? x (nd/from-bytes (nd/->byte-buffer x) :float64 [2 3])))
    (is (= [4 5] (vec (nd/copy-to! x 4 (int-array 2)))))
    (is (= 5.0 (.get ^DoubleBuffer (nd/copy-to! x (.asDoubleBuffer (ByteBuffer/allocateDirect 48))) 5)))
    (is (nd/equal? [[7 1 2] [3 8 9]]
                   (-> x (nd/copy-from! (long-array [7])) (nd/copy-from! 4 (DoubleBuffer/wrap (double-array [8 9]))))))
    (is (thrown-with-msg? ArgumentException #"copy-to!: expected an NIO buffer" (nd/copy-to! x [])))
    (is (zero? (resources-left-by #(is (thrown? ShapeException (nd/array [1 2 3] {:shape [2 2]}))))))))

(deftest files-come-from-streams-and-urls-too
  (let [x (nd/array [1 2])
        through (fn [write read]
                  (read (ByteArrayInputStream. (.toByteArray (doto (ByteArrayOutputStream.) write)))))
        file (temporary-file ".bin")]
    (is (nd/equal? x (through #(nd/save % x) nd/load)))
    (doseq [format [nil :npz :safetensors]]
      (is (nd/equal? x (get (through #(nd/save-all % {:x x} {:format format}) nd/load-all) "x"))))
    (nd/save-all file {:x x} {:metadata {:note "hi"}})
    (is (= {"note" "hi"} (nd/load-metadata (io/as-url file))))
    (is (thrown-with-msg? ArgumentException #"io/resource" (nd/load (io/resource "absent.npy"))))))

(defn- same-bits? [a b]
  (= (map (juxt nd/dtype nd/shape nd/->byte-buffer) [a])
     (map (juxt nd/dtype nd/shape nd/->byte-buffer) [b])))

(deftest what-prints-in-full-reads-back
  (let [noise (nd/normal (nd/generator 1) [4 5] {:std 50})]
    (doseq [x (concat (map #(nd/astype noise %) (DType/values))
                      [(nd/array [##Inf ##-Inf ##NaN -0.0 (Float/intBitsToFloat 363742205)] {:dtype :float32})
                       (nd/array 18446744073709551615N {:dtype :uint64})
                       (nd/array false)
                       (nd/zeros [0 3])
                       (nd/zeros [2 0 3] {:dtype :int8})])
            text [(pr-str x) (with-out-str (pprint/pprint x))]]
      (is (same-bits? x (read-string text)) text)
      (is (same-bits? x (edn/read-string {:readers nd/readers} text)))))
  (is (= 2 (nd/->clj (read-string (pr-str (nd/scalar 2))))))
  (let [large (nd/arange 2000)]
    (is (nd/equal? large (read-string (binding [nd/*print-limit* nil] (pr-str large)))))
    (is (thrown-with-msg? ArgumentException #"only in part" (read-string (pr-str large)))))
  (is (thrown-with-msg? ArgumentException #"has values" (read-string "#tenure/array :closed"))))

(deftest a-literal-in-code-lasts-as-long-as-the-code
  (let [f (using (eval (read-string "(fn [] (fn [] #tenure/array {:data [1 2]}))")))]
    (using ((f)) nil)
    (is (nd/equal? [1 2] ((f))))
    (nd/close! ((f)))))

(deftest a-precision-rounds-what-is-printed
  (binding [nd/*print-precision* 3]
    (are [x text] (str/ends-with? (pr-str x) text)
      (nd/array [Math/PI 1.23456e-9 ##NaN -0.0]) "[3.14 1.23E-9 ##NaN -0.0]}"
      (nd/array 123456) "123456}")))

(deftest pprint-breaks-only-between-rows
  (let [lines (str/split-lines (with-out-str (pprint/pprint {:w (nd/normal (nd/generator 1) [30 30])})))]
    (is (<= 30 (count lines) 35)))
  (is (= 1 (count (str/split-lines (with-out-str (pprint/pprint (nd/eye 1 {:dtype :int8}))))))))

(deftest datafy-gives-what-prints-and-nav-gives-the-rest
  (is (= {:dtype :int64 :shape [2] :data [1 2]} (datafy/datafy (nd/array [1 2]))))
  (let [data (datafy/datafy (nd/arange 2000))]
    (is (= 7 (count (:data data))))
    (is (= (range 2000) (datafy/nav data :data (:data data))))))

(deftest errors-give-their-details
  (let [details (fn [f] (try (f) (catch Exception e (is (= (error-data e) (:data (datafy/datafy e)))) (error-data e))))
        closed (doto (nd/ones 1) nd/close!)]
    (are [form expected] (= expected (dissoc (details (fn [] form)) :message))
      (nd/matmul (nd/ones [2 3]) (nd/ones [2 3] {:dtype :float32}))
      {:type :shape :operation "matmul" :shapes [[2 3] [2 3]] :dtypes [:float64 :float32]}

      (nd/concat [(nd/ones 2) closed]) {:type :closed :operation "concat" :shapes [[2] nil] :dtypes [:float64 nil]}
      (nd/set! (nd/ones 2) 5 0) {:type :index :operation "set!" :shapes [[2]] :dtypes [:float64]}
      (nd/shape 1) {:type :argument :operation "shape"}
      (nd/load (ByteArrayInputStream. (byte-array 99))) {:type :format}))
  (is (nil? (error-data (ex-info "other" {})))))

(deftest dtypes-shapes-and-generators-are-data
  (is (= {:kind :signed :item-size 1 :min -128 :max 127} (nd/dtype-info :int8)))
  (is (== (Math/ulp 1.0) (:epsilon (nd/dtype-info :float64))))
  (is (= [:int16 true false] [(nd/promote :int8 :uint8) (nd/can-cast? :int8 :int16) (nd/can-cast? :int16 :int8)]))
  (is (= [2 3] (nd/broadcast-shapes [2 1] 3)))
  (let [random (doto (nd/generator 5) (nd/normal 1))
        state (nd/generator-state random)]
    (is (= {:seed 5 :draws 1} state))
    (is (nd/equal? (nd/normal random 2) (nd/normal (nd/set-generator-state! random state) 2)))))

(deftest results-are-hinted
  ;; The test runner fails on reflection.
  (is (= [1 2 0 2.0] [(.rank (nd/exp (nd/array [1])))
                      (.size (nd/topk [1 2] 1))
                      (.draws (nd/generator 1))
                      (aget (nd/->doubles (nd/sum [1 1])) 0)])))
