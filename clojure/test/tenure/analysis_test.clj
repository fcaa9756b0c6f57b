(ns tenure.analysis-test
  "Complex numbers, tables and images."
  (:require
   [clojure.java.io :as io]
   [clojure.test :refer [deftest is use-fixtures]]
   [tenure.array :as nd]
   [tenure.graph :as graph]
   [tenure.image :as image]
   [tenure.support :refer [in-scope]])
  (:import
   (dev.tenure ArgumentException DTypeException)
   (java.io ByteArrayOutputStream)))

(use-fixtures :each in-scope)

(def ^:private i (nd/complex-number 0 1))

(deftest a-complex-number-is-an-element-and-a-weak-operand
  (let [z (nd/array [1 i] {:dtype :complex64})]
    (is (= [(nd/complex-number 1 0) i] (nd/->clj z)))
    (is (= :complex64 (nd/dtype (nd/* z i)) (nd/dtype (nd/* i (nd/real z)))))
    (is (= (nd/complex-number -1 0) (nd/->clj (nd/* i i))))
    (is (= i (nd/element (nd/set-element! z 0 i) 0)))
    (is (nd/equal? (nd/assign! z (nd/complex-number 2 3)) (nd/complex [2 2] [3 3])))
    (is (nd/close? (:z ((graph/grad #(nd/sum (nd/square (nd/abs (:z %))))) {:z z})) (nd/* z 2))))
  (is (= i (read-string (pr-str i)) (eval i)))
  (is (thrown? DTypeException (nd/array [i] {:dtype :float64}))))

(deftest logic-takes-plain-values
  (is (= [[false true] [true true]] (map nd/->clj [(nd/logical-and [0 2] 1) (nd/logical-or true [0 2])]))))

(deftest transforms-take-options
  (is (nd/close? (nd/irfft (nd/rfft [1.0 2.0 4.0] {:norm "ortho"}) {:n 3 :norm "ortho"}) [1 2 4]))
  (is (= [2 4] (nd/shape (nd/fftn (nd/ones [2 3]) {:sizes [4] :axes [1]})))))

(defn- text [^String s]
  (io/input-stream (.getBytes s "UTF-8")))

(deftest columns-keep-their-order
  (let [names (map str "zyxwvutsrqpo")
        table (str (apply str (interpose ";" names)) "\n" (apply str (interpose ";" (range 12))))]
    (is (= names (keys (nd/load-columns (text table)))))
    (is (= {"x" [2]} (update-vals (nd/load-columns (text table) {:names [:x]}) nd/->clj)))
    (is (thrown? ArgumentException (nd/load-text (text table) {:seperator \;})))))

(deftest a-saved-table-reads-back
  (let [out (ByteArrayOutputStream.)]
    (nd/save-text out [[1.5 2.0]] {:decimal-mark \,})
    (is (= "1,5;2,0\n" (str out)))
    (is (= [[1.5 2.0]] (nd/->clj (nd/load-text (text (str out))))))))

(deftest an-image-comes-back
  (is (= [[[255 128 0]]] (nd/->clj (image/->array (image/->image [[[1.0 0.5 0.0]]]))))))
